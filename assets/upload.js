// Drop zones: send the chosen file to /upload in pieces, then hand its name and hash to a Dash store.
(() => {
  const zoneOf = (event) => event.target.closest?.("button.drop");

  const PIECE_BYTES = 8e6;

  const newKey = () =>
    Array.from(crypto.getRandomValues(new Uint8Array(16)), (byte) => byte.toString(16).padStart(2, "0")).join("");

  function sendPiece(file, key, offset, onProgress) {
    const request = new XMLHttpRequest();
    request.open("POST", `/upload?${new URLSearchParams({ name: file.name, key, offset, size: file.size })}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded }) => onProgress(offset + loaded);
    request.send(file.slice(offset, offset + PIECE_BYTES));
    return new Promise((resume) => (request.onloadend = () => resume(request)));
  }

  async function send(zone, file) {
    const { store, maxBytes } = zone.dataset;
    const setProps = window.dash_clientside.set_props;
    const tell = (text, failed) =>
      setProps(`${store}-status`, { children: text, className: `upload-status${failed ? " failed" : ""}` });
    if (file.size > Number(maxBytes)) {
      tell(`${file.name} is ${Math.ceil(file.size / 1e6)} MB, over the limit of ${maxBytes / 1e6} MB.`, true);
      return;
    }
    const key = newKey();
    let reply;
    for (let offset = 0; !reply || offset < file.size; offset += PIECE_BYTES) {
      reply = await sendPiece(file, key, offset, (sent) => tell(`Uploading: ${Math.floor((100 * sent) / file.size)}%`));
      if (reply.status !== 200 || !reply.response) {
        tell(reply.response?.error ?? `${file.name} did not reach the server. Try again.`, true);
        return;
      }
    }
    const { isBusy, until } = window.uxoFreshness;
    await until(() => !isBusy(`${store}.data`));
    tell(null, true);
    // The time makes a second upload of the same file count as a change.
    setProps(store, { data: { ...reply.response, at: Date.now() } });
  }

  document.addEventListener("click", (event) => {
    const zone = zoneOf(event);
    if (!zone) return;
    const picker = Object.assign(document.createElement("input"), { type: "file" });
    picker.onchange = () => picker.files[0] && send(zone, picker.files[0]);
    picker.click();
  });
  document.addEventListener("dragover", (event) => {
    event.preventDefault();
    zoneOf(event)?.classList.add("over");
  });
  document.addEventListener("dragleave", (event) => zoneOf(event)?.classList.remove("over"));
  document.addEventListener("drop", (event) => {
    const [zone, file] = [zoneOf(event), event.dataTransfer.files[0]];
    if (!file) return;
    event.preventDefault(); // a file dropped beside a zone must not replace the page
    zone?.classList.remove("over");
    if (zone) send(zone, file);
  });
})();

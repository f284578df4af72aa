// Drop zones: stream the chosen file to /upload, then hand its name and hash to a Dash store.
(() => {
  const zoneOf = (event) => event.target.closest?.("button.drop");

  function send(zone, file) {
    const { store, maxBytes } = zone.dataset;
    const setProps = window.dash_clientside.set_props;
    const tell = (text, failed) =>
      setProps(`${store}-status`, { children: text, className: `upload-status${failed ? " failed" : ""}` });
    if (file.size > Number(maxBytes)) {
      tell(`${file.name} is ${Math.ceil(file.size / 1e6)} MB, over the limit of ${maxBytes / 1e6} MB.`, true);
      return;
    }
    const request = new XMLHttpRequest();
    request.open("POST", `/upload?name=${encodeURIComponent(file.name)}`);
    request.setRequestHeader("Content-Type", "application/octet-stream");
    request.responseType = "json";
    request.upload.onprogress = ({ loaded, total }) => tell(`Uploading: ${Math.floor((100 * loaded) / total)}%`);
    request.onloadend = async () => {
      if (request.status === 200 && request.response) {
        const { isBusy, until } = window.uxoFreshness;
        await until(() => !isBusy(`${store}.data`));
        tell(null, true);
        // The time makes a second upload of the same file count as a change.
        setProps(store, { data: { ...request.response, at: Date.now() } });
      } else {
        tell(request.response?.error ?? `${file.name} did not reach the server. Try again.`, true);
      }
    };
    request.send(file);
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

// Every request that a callback makes passes through here.
//
// - A reply that a later request has overtaken is dropped. Dash lets it through if the callback has
//   a wildcard among its outputs.
// - A reply does not overwrite a field that was typed in after its request was made.
// - A button, an upload or an edit waits until what it reads is up to date, and then reads it again.
// - A failure shows. Dash says nothing. Edits are sent again; a button is to be pressed again.
// - Requests wait for typing to pause. The fields themselves never do, so Dash holds what is shown.
(() => {
  const { callbackFor, downstream, failed, isOnlyDrawn, nameOf, pending, reads, report, until } = window.uxoFreshness;
  const send = window.fetch;
  const [TYPING_PAUSE_MS, RETRY_MS] = [100, 1500];
  const latest = new Map(); // the last request of each callback
  const waiting = []; // requests that are not yet sent, the oldest first
  const retrying = new Set();
  const typedAt = new Map(); // by the ID of the field
  let typingUntil = 0;

  const setProps = (...change) => window.dash_clientside.set_props(...change);
  const noChange = () => new Response(null, { status: 204 });

  document.addEventListener("input", ({ target }) => {
    if (target.type === "checkbox") return;
    typedAt.set(target.id, performance.now());
    typingUntil = performance.now() + Number(target.dataset.pauseMs ?? TYPING_PAUSE_MS);
  });
  document.addEventListener("keydown", ({ key }) => key === "Enter" && (typingUntil = 0));
  document.addEventListener("focusout", () => (typingUntil = 0));

  function inputsAmong(propIds, { inputs }) {
    const { stringifyId } = window.dash_component_api;
    return inputs.flat().filter(({ id, property }) => propIds.includes(`${stringifyId(id)}.${property}`));
  }

  const isPressed = (payload) =>
    inputsAmong(payload.changedPropIds, payload).some(({ property, value }) => value && property === "n_clicks");

  // Dash drops a callback's request when more of its inputs are drawn, though the edit still shows.
  function isEditStillOwed(request, payloadNow) {
    if (!request || request.isOver || request.isPress) return false;
    const edited = (payload) => JSON.stringify(inputsAmong(request.payload.changedPropIds, payload));
    return edited(request.payload) === edited(payloadNow);
  }

  // Leaves out whatever is itself held up by a waiting request, since that would never end.
  function stillToChange(request) {
    const notBefore = waiting.slice(waiting.indexOf(request)).map((each) => each.callback);
    const heldUp = downstream(waiting.map((each) => each.callback));
    const blocked = pending(["requested"]).filter((each) => reads(each, heldUp));
    return downstream(pending().filter((each) => !notBefore.includes(each) && !blocked.includes(each)));
  }

  // False if it reads something that failed.
  async function withFreshState(request) {
    const state = request.payload.state?.flat() ?? [];
    const isAmong = (names) => state.some((each) => names.has(nameOf(each)));
    const others = () => [...failed.values()].filter((each) => each !== request.callback);
    const isHopeless = () => request.isPress && isAmong(downstream(others()));
    waiting.push(request);
    await until(() => isHopeless() || !isAmong(stillToChange(request)));
    waiting.splice(waiting.indexOf(request), 1);
    for (const each of state) {
      const component = window.dash_component_api.getLayout(each.id);
      if (component) each.value = component.props[each.property];
    }
    return !isHopeless();
  }

  // Null if the server gave no whole answer.
  async function attempt(url, options, payload) {
    try {
      const response = await send(url, { ...options, body: JSON.stringify(payload) });
      if (response.status === 401) {
        location.reload(); // which leads to the sign-in page, and then back here
        return new Promise(() => {});
      }
      return response.ok ? new Response((await response.text()) || null, response) : null;
    } catch {
      return null;
    }
  }

  async function sparingLaterEdits(response, { callback, madeAt }) {
    const isEdited = ({ id, property }) => property.split("@")[0] === "value" && typedAt.get(id) > madeAt;
    const edited = callback.outputs.filter(isEdited);
    if (!edited.length || !response.body) return response;
    const reply = await response.json();
    for (const { id } of edited) delete reply.response?.[id]?.value;
    return new Response(JSON.stringify(reply), response);
  }

  function refuse(request, message) {
    report(request.callback, "refused");
    setProps("notifications", { sendNotifications: [{ action: "show", color: "red", autoClose: 15000, message }] });
    return noChange();
  }

  function outcomeOf(callback, response) {
    if (!response) return "failed";
    if (!response.headers.has("X-Callback-Failed")) return "answered";
    return callback.prevent_initial_call ? "refused" : "failed";
  }

  async function exchange(url, options, request) {
    const { callback, isPress } = request;
    const isOvertaken = () => latest.get(callback.output) !== request;
    await until(() => isPress || performance.now() >= typingUntil);
    if (callback.prevent_initial_call && !(await withFreshState(request))) {
      return refuse(request, "Nothing was done, because the answer on this page is out of date.");
    }
    while (isPress || !isOvertaken()) {
      const response = await attempt(url, options, request.payload);
      if (!response && isPress) {
        return refuse(request, "The server did not answer, so that may not have been done. Try again.");
      }
      if (isOvertaken()) break;
      report(callback, outcomeOf(callback, response));
      if (response) retrying.delete(callback.output);
      else retrying.add(callback.output);
      if (retrying.size > 0 === document.getElementById("unreachable").hidden) {
        setProps("unreachable", { hidden: !retrying.size });
      }
      if (response) return sparingLaterEdits(response, request);
      await new Promise((resume) => setTimeout(resume, RETRY_MS));
    }
    return noChange();
  }

  window.fetch = (url, options) => {
    if (!String(url).includes("_dash-update-component")) return send(url, options);
    const payload = JSON.parse(options.body);
    const callback = callbackFor(payload.output);
    if (callback.background) return send(url, options); // its job reports through the job list
    if (isOnlyDrawn(callback)) {
      const dropped = latest.get(callback.output);
      if (!isEditStillOwed(dropped, payload)) return Promise.resolve(noChange());
      payload.changedPropIds = dropped.payload.changedPropIds;
    }
    const request = { callback, payload, isPress: isPressed(payload), madeAt: performance.now() };
    latest.set(callback.output, request);
    return exchange(url, options, request).finally(() => (request.isOver = true));
  };
})();

// Which answers are out of date: those downstream of a callback that is pending, or that failed.
// Dash shows only what is being computed at the moment, so this reads its own store.
(() => {
  const state = () => window.dash_stores[0].getState();
  const failed = new Map(); // callbacks whose last request failed, by their outputs' key
  const unanswered = new Set(); // the messages of actions that failed
  let isWatching = false;

  // All the components of one pattern count as one.
  const nameOf = ({ id, property }) => `${id.type ?? id}.${property.split("@")[0]}`;
  const outputsOf = (callbacks) => callbacks.flatMap((each) => each.outputs.map(nameOf));
  const reads = (callback, names) => callback.inputs.some((input) => names.has(nameOf(input)));

  function downstream(callbacks) {
    const names = new Set(outputsOf(callbacks));
    for (let known = 0; known < names.size; ) {
      known = names.size;
      const followers = state().graphs.callbacks.filter((each) => reads(each, names));
      outputsOf(followers).forEach((name) => names.add(name));
    }
    return names;
  }

  // A job and its polls change no input, so they put nothing out of date.
  function pending(stages = ["requested", "prioritized", "blocked", "executing", "watched", "executed"]) {
    const isPoll = (ids) => ids.length && ids.every((id) => id.endsWith(".n_intervals"));
    return stages
      .flatMap((stage) => state().callbacks[stage])
      .filter((run) => !run.callback.background && !isPoll(Object.keys(run.changedPropIds)))
      .map((run) => callbackFor(run.callback.output));
  }

  function mark() {
    const names = downstream([...pending(), ...failed.values()]);
    for (const region of document.querySelectorAll(".live, .told, .dash-graph[id]")) {
      const own = [`${region.id}.children`, `${region.id}.figure`];
      const isUnanswered = region.matches(".told") && unanswered.has(own[0]);
      const isOld = isUnanswered || own.some((name) => names.has(name));
      region.toggleAttribute("data-out-of-date", isOld);
    }
  }

  function watch() {
    let isDue = false;
    window.dash_stores[0].subscribe(() => {
      if (isDue) return;
      isDue = true;
      requestAnimationFrame(() => {
        isDue = false;
        mark();
      });
    });
    isWatching = true;
  }

  // An action that is `refused` changed nothing, so only its own message is out of date.
  function report(callback, outcome) {
    for (const name of outputsOf([callback])) {
      if (name === "_pages_content.children") failed.clear();
      if (outcome === "refused") unanswered.add(name);
      else unanswered.delete(name);
    }
    if (outcome === "failed") failed.set(callback.output, callback);
    else failed.delete(callback.output);
    mark();
  }

  function callbackFor(output) {
    if (!isWatching) watch();
    return state().graphs.callbacks.find((each) => each.output === output);
  }

  // Dash also calls a callback when its inputs are drawn, if its outputs lie elsewhere.
  function isOnlyDrawn(callback) {
    const CHANGED = 2; // against 1 for drawn
    const { executing, prioritized, blocked, watched } = state().callbacks;
    const runs = [executing, prioritized, blocked, watched].flat().filter((run) => run.callback.output === callback.output);
    const changes = runs.flatMap((run) => Object.values(run.changedPropIds));
    return callback.prevent_initial_call && runs.length > 0 && !changes.includes(CHANGED);
  }

  async function until(isReady) {
    while (!isReady()) await new Promise((resume) => setTimeout(resume, 15));
  }

  // Dash drops the reply of a callback that fires again, and with it the change that it made.
  const isBusy = (name) =>
    pending().some((each) => each.prevent_initial_call && reads(each, new Set([name])));

  function onClick(event) {
    const control = event.target.closest?.("a, button, input");
    const name = control?.matches("button[id]") && `${idOf(control).type ?? control.id}.n_clicks`;
    const isOfOldAnswer = control?.closest("[data-out-of-date]");
    const isSecondOfTwo = name && event.detail > 1 && control.role !== "tab";
    if (!isOfOldAnswer && !isSecondOfTwo && !(name && isBusy(name))) return;
    event.preventDefault();
    event.stopPropagation();
    if (!isOfOldAnswer && !isSecondOfTwo) until(() => !isBusy(name)).then(() => control.click());
  }
  const idOf = (element) => (element.id.startsWith("{") ? JSON.parse(element.id) : {});
  document.addEventListener("click", onClick, { capture: true });

  window.uxoFreshness = { callbackFor, downstream, failed, isBusy, isOnlyDrawn, nameOf, pending, reads, report, until };
})();

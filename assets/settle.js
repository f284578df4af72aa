// Passes a value on once it has stood for a moment, so that slow panels wait for typing to pause.
(() => {
  let latest = 0;
  window.dash_clientside ??= {};
  window.dash_clientside.uxo = {
    async settle(value) {
      const mine = ++latest;
      await new Promise((resume) => setTimeout(resume, 500));
      return mine === latest ? value : window.dash_clientside.no_update;
    },
  };
})();

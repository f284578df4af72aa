// Dash ignores a 401, so a page whose session has ended would just stop answering.
(() => {
  const send = window.fetch;
  window.fetch = async (...request) => {
    const response = await send(...request);
    if (response.status !== 401) return response;
    location.reload(); // which leads to the sign-in page, and then back here
    return new Promise(() => {});
  };
})();

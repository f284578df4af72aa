// On the sign-in page only: the next person at this tab must not inherit the last one's work.
if (document.currentScript.hasAttribute("data-forget")) sessionStorage.clear();

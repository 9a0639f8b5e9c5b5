// Runs first, in any browser. It sets the theme before anything is painted, and names a browser that is too old.
(function () {
  var root = document.documentElement;
  var asked = /[?&]theme=(light|dark)/.exec(location.search);
  var dark = window.matchMedia && matchMedia("(prefers-color-scheme: dark)").matches;
  var kept = null;
  try {
    kept = localStorage.getItem("tcrowd theme");
  } catch (error) {
    // Storage is switched off.
  }
  root.setAttribute("data-theme", asked ? asked[1] : kept || (dark ? "dark" : "light"));
  if (asked) root.className = "in-window";
  if (!(window.HTMLDialogElement && window.AbortSignal && AbortSignal.timeout && window.structuredClone)) {
    root.className = "too-old";
  }
})();

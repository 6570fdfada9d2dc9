// Follows the completion link by itself, once, so that going back shows the code again.

const PAUSE_MS = 3000;
const link = document.getElementById("return");

if (link && !sessionStorage.getItem(location.href)) {
  sessionStorage.setItem(location.href, "left");
  document.getElementById("leaving").hidden = false;
  setTimeout(() => link.click(), PAUSE_MS);
}

// What every page needs from the browser's tab.

// A table would keep the Tab key for its cells, and open the row that it lands on. This passes over tables.
function skipTables(event) {
  if (event.key !== "Tab") return;
  if (event.target.closest?.("[data-testid=stDataFrame]")) event.stopPropagation();
  const tables = [...document.querySelectorAll("[data-testid=stDataFrame] canvas")];
  const stops = tables.flatMap((canvas) => [canvas, ...canvas.querySelectorAll("[tabindex]")]);
  for (const stop of stops) stop.tabIndex = -1;
}

// A click on a download button can also end an edit, of which the server has not yet heard. The file would be
// the old one, so the click is held until the page has caught up.
const edit = { unsent: false, at: -Infinity, drawnAt: 0 };
const app = () => document.querySelector("[data-testid=stApp]");
const drawing = () => app().dataset.testScriptState !== "notRunning";
const waiting = () => drawing() || performance.now() - edit.at < (edit.drawnAt > edit.at ? 300 : 5000);

function noteEdit({ type, key, target }) {
  if (type === "input") edit.unsent = target.matches("textarea, [type=text]:not([role=combobox]), [type=number]");
  else if (edit.unsent && (type === "focusout" || key === "Enter")) {
    Object.assign(edit, { unsent: false, at: performance.now() });
  }
}

async function holdDownload(event) {
  const box = event.target.closest?.("[data-testid=stDownloadButton]")?.closest("[class*=st-key-]");
  if (!box || !event.isTrusted || !waiting()) return;
  event.stopPropagation();
  const [key, page] = [[...box.classList].find((name) => name.startsWith("st-key-")), location.pathname];
  for (const end = performance.now() + 120_000; performance.now() < end && location.pathname === page; ) {
    await new Promise((resume) => setTimeout(resume, 30));
    const button = document.querySelector(`.${key} [data-testid=stDownloadButton] button:enabled`);
    if (button && !waiting()) return button.click();
  }
}

// The tab remembers the id of its session, and says it when the server asks after a reload.
export default function ({ data, setStateValue }) {
  if (data.id) sessionStorage.setItem("cchains", data.id);
  else setStateValue("remembered", sessionStorage.getItem("cchains") ?? "");
  if (window.cchainsListens) return;
  window.cchainsListens = true;
  document.addEventListener("keydown", skipTables, true);
  document.addEventListener("click", holdDownload, true);
  for (const type of ["input", "focusout", "keydown"]) document.addEventListener(type, noteEdit, true);
  const drawn = new MutationObserver(() => (edit.drawnAt = performance.now()));
  drawn.observe(app(), { attributeFilter: ["data-test-script-state"] });
}

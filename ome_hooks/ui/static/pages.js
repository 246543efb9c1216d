// Keys, and results as you type. Every page works without this file.

const all = (selector) => [...document.querySelectorAll(selector)];
const on = (type, selector, handle) =>
  document.addEventListener(type, (event) => {
    const element = event.target.closest?.(selector);
    if (element) handle(element, event);
  }, true);

const TYPING = "textarea, select, input:not([type=checkbox])";

document.addEventListener("keydown", (event) => {
  const { target, key } = event;
  if (event.isComposing || event.repeat) return;
  if (key === "Escape") {
    const open = target.closest("details[open]");
    open?.removeAttribute("open");
    open ? open.querySelector("summary").focus() : target.blur();
  } else if (key === "Enter" && target.dataset.enter) {
    event.preventDefault();
    target.form.querySelector(`button[value=${target.dataset.enter}]`).click();
  } else if (key === "Enter" && (event.ctrlKey || event.metaKey) && target.matches(TYPING)) {
    event.preventDefault();
    target.form.requestSubmit();
  } else if (!target.matches(TYPING) && !(event.ctrlKey || event.metaKey || event.altKey)) {
    // Caps Lock must not turn a decision on one item into one on many.
    const pressed = event.shiftKey ? key.toUpperCase() : key.toLowerCase();
    const control = all("[data-key]").find((one) => one.dataset.key === pressed && one.checkVisibility());
    if (!control) return;
    event.preventDefault();
    control.matches(TYPING) ? control.focus() : control.click();
  }
});

on("toggle", "details[open]", (details) => details.querySelector("textarea, input:not([type=hidden])")?.focus());
on("change", "[data-submit-on-change]", (form) => form.requestSubmit());

// Results as you type: the server renders the whole page, and one part of it is taken.
let timer, request;

async function refresh(form) {
  request?.abort();
  request = new AbortController();
  const body = new URLSearchParams(new FormData(form));
  const posted = form.method === "post";
  const address = posted ? form.action : `${location.pathname}?${body}`;
  try {
    const reply = await fetch(address, { signal: request.signal, ...(posted && { method: "post", body }) });
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    const part = page.getElementById(form.dataset.live);
    const shown = document.getElementById(form.dataset.live);
    part ? shown.replaceWith(part) : shown.replaceChildren(page.querySelector(".empty") ?? page.body.textContent);
    if (!posted) history.replaceState(null, "", address);
  } catch (error) {
    if (error.name === "AbortError") return;
    document.getElementById(form.dataset.live).replaceChildren("ome does not answer. Start it again with “ome ui”.");
  }
}

for (const type of ["input", "compositionend"]) {
  on(type, "[data-live]", (form, event) => {
    clearTimeout(timer);
    if (!event.isComposing) timer = setTimeout(refresh, 200, form);
  });
}

for (const type of ["pointerover", "focusin"]) {
  on(type, "body", (_, event) => {
    const card = event.target.closest("[data-card]")?.dataset.card;
    for (const mark of all("mark[data-cards]")) mark.classList.toggle("pointed", mark.dataset.cards.split(" ").includes(card));
  });
}

// A selection in review lasts while you step through the items, and until it is acted on.
const boxes = all(".inbox [name=item]");
function remember() {
  const selected = boxes.filter((box) => box.checked).map((box) => box.value);
  sessionStorage.selected = JSON.stringify(selected);
  document.getElementById("selected").textContent = selected.length ? `${selected.length} selected` : "";
  document.querySelector("[data-select-all]").checked = selected.length === boxes.length;
}
for (const box of boxes) box.checked = JSON.parse(sessionStorage.selected ?? "[]").includes(box.value);
if (boxes.length) remember();
on("change", ".inbox [type=checkbox]", (changed) => {
  if ("selectAll" in changed.dataset) for (const box of boxes) box.checked = changed.checked;
  remember();
});
const current = document.querySelector(".inbox li:has([aria-current])");
current?.parentElement.scrollTo(0, current.offsetTop - current.parentElement.offsetTop - current.offsetHeight);

let unsaved = Boolean(document.querySelector("[role=alert] ~ [data-guard-unsaved]"));
on("input", "[data-guard-unsaved]", () => (unsaved = true));
on("submit", "[data-guard-unsaved]", () => (unsaved = false));
addEventListener("beforeunload", (event) => unsaved && event.preventDefault());

if (document.querySelector("[data-reload]")) setTimeout(() => location.reload(), 1000);

// Draws what Python sends (escaped HTML and Plotly figures) and reports what the visitor does.
// It is served after patch.js, as one module.

let plotly;
const loadPlotly = (address) => (plotly ??= new Promise((resolve) => {
  // Streamlit may put its own copy on the window, so ours is taken as it loads.
  const script = Object.assign(document.createElement("script"), {src: address});
  script.onload = () => resolve(window.Plotly);
  document.head.append(script);
}));

async function draw(root, holder, figure, address) {
  const {color, fontFamily} = getComputedStyle(holder);
  const drawn = JSON.stringify([figure, color]);
  if (holder.drawn === drawn) return;
  holder.drawn = drawn;
  const Plotly = await loadPlotly(address);
  // Let the text paint first.
  await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
  if (holder.drawn !== drawn || !holder.isConnected) return;
  const isNew = !holder.data;
  const layout = {...figure.layout, font: {color, family: fontFamily, size: 12}};
  await Plotly.react(holder, figure.data, layout, {displayModeBar: false});
  holder.dataset.shows = holder.closest(".gcb").dataset.subject;
  if (!isNew) return;
  const action = (event) => event.points[0].customdata;
  holder.on("plotly_click", (event) => action(event) && root.send(action(event)));
  holder.on("plotly_hover", (event) => holder.classList.toggle("pointing", !!action(event)));
  holder.on("plotly_unhover", () => holder.classList.remove("pointing"));
  new ResizeObserver(() => holder.offsetParent && Plotly.Plots.resize(holder)).observe(holder);
}

const CONTROLS = "button, [role=button]";
const REPEATABLE = "[role=switch], [data-repeats]";
const PAGE_LINKS = "a:is([data-testid$=NavLink], [data-testid$=NavDropdownLink]):not([aria-current=page])";

const unanswered = (root) => root.waiting.filter(({action}) => action[0] !== "refresh");

function showAddress(root, isOpening) {
  const box = root.querySelector("[data-address]");
  if (!box || (box.value === location.href && !isOpening)) return;
  box.value = location.href;
  root.querySelector("[data-copy]").textContent = "Copy link";
}

function selectedWords(root) {
  const field = document.activeElement, selection = getSelection();
  if (field.matches("textarea[data-words]")) return field.value.slice(field.selectionStart, field.selectionEnd);
  const texts = [...root.querySelectorAll("[data-words]")];
  return texts.some((text) => text.contains(selection.anchorNode)) ? String(selection).trim() : "";
}

// Words selected in a text go to the button, or in a form to the field, that takes them.
function followSelection(root) {
  let isPressing = false;  // a tap on the button ends the selection before the click
  root.addEventListener("pointerdown", ({target}) => (isPressing = !!target.closest("[data-takes-words]")));
  root.addEventListener("click", () => (isPressing = false));
  root.addEventListener("beforeinput", (event) => event.target.matches("[data-words]") && event.preventDefault());
  document.addEventListener("selectionchange", function onChange() {
    if (!root.isConnected) return document.removeEventListener("selectionchange", onChange);
    const words = selectedWords(root), form = document.activeElement.closest("form");
    const taker = (form ?? root).querySelector("[data-takes-words]");
    if (taker && (words || !(form || isPressing))) taker.value = words;
  });
}

// A control's aria-keyshortcuts reach it from anywhere, unless the visitor is typing or in a dialog.
function followShortcuts(root) {
  document.addEventListener("keydown", function onKey(event) {
    if (!root.isConnected) return document.removeEventListener("keydown", onKey);
    const {target, key} = event, isTyping = target.closest("input, select, textarea");
    if (key === "Escape" && target.matches("input[aria-keyshortcuts]")) target.blur();
    const isOwn = key === "Enter" && target.closest(`a, summary, ${CONTROLS}`);
    if (isTyping || isOwn || event.repeat || event.ctrlKey || event.metaKey || event.altKey) return;
    const control = root.querySelector(`[aria-keyshortcuts~="${CSS.escape(key)}" i]`);
    if (!control || root.querySelector(":popover-open:not(.toast)")) return;
    event.preventDefault();
    if (control.matches("input")) control.focus();
    else control.click();
  });
}

function listen(root) {
  const act = (element, ...values) => {
    const action = [...JSON.parse(element.dataset.act), ...values];
    const isEcho = JSON.stringify(action) === JSON.stringify(unanswered(root).at(-1)?.action);
    if (isEcho && !element.matches(REPEATABLE)) return;
    root.send(action, element.closest(":popover-open"));
  };
  const fields = (form) => Object.fromEntries(new FormData(form));
  root.addEventListener("click", (event) => {
    const control = event.target.closest(CONTROLS);
    // The second half of a double click was aimed at the page as it was before the first.
    const isEcho = event.detail > 1 && !(control === root.clicked && control?.matches(REPEATABLE));
    if (event.detail <= 1) root.clicked = control;
    if (!control) return;
    if (isEcho) return event.preventDefault();
    if (control.matches("mark") && selectedWords(root)) return;  // the end of a drag, not a click
    if (control.dataset.act) {
      control.closest("[popover]")?.hidePopover();
      control.closest(".search")?.reset();
      act(control, ...(control.matches("[data-takes-words]") ? [control.value] : []));
    }
    if (control.matches("[data-copy]")) {
      showAddress(root);
      root.querySelector("[data-address]").select();
      if (document.execCommand("copy")) control.textContent = "Copied";
      control.focus();
    }
  });
  root.addEventListener("beforetoggle", ({target, newState}) => {
    // Once the visitor has closed or reopened a dialog, an earlier answer has no say in it.
    root.waiting.filter(({dialog}) => dialog === target).forEach((sent) => delete sent.dialog);
    if (newState === "open" && !target.matches(".toast")) showAddress(root, true);
  }, true);
  root.addEventListener("keydown", (event) => {
    const {target, key} = event;
    if (key === "Enter" && event.repeat && !target.matches(`textarea, ${REPEATABLE}`)) {
      event.preventDefault();
    } else if (target.matches("[role=button][data-act]") && ["Enter", " "].includes(key)) {
      event.preventDefault();
      if (!event.repeat) act(target);
    }
  });
  root.addEventListener("change", ({target}) => {
    if (target.form?.matches("[data-eager]")) act(target.form, fields(target.form));
    else if (target.matches("[data-act]:not([data-typing])")) act(target, target.value);
  });
  root.addEventListener("input", ({target}) => {
    target.touched = unanswered(root).at(-1)?.number ?? root.answered;
    if (!target.matches("[data-typing]")) return;
    clearTimeout(root.typing);
    root.typing = setTimeout(() => act(target, target.value), 60);
  });
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    clearTimeout(root.typing);
    act(event.target, fields(event.target));
    if (event.target.matches("[data-clears]")) root.waiting.at(-1).form = event.target;
    event.target.querySelector("input[aria-keyshortcuts]")?.blur();  // so that the other keys work
  });
}

// Streamlit drops a page's unfinished actions when another is opened, so its link waits for them.
// A second click goes through, in case no answer ever comes.
function finishBeforeLeaving(root) {
  document.addEventListener("click", function onClick(event) {
    if (!root.isConnected) return document.removeEventListener("click", onClick, true);
    const link = event.target.closest(PAGE_LINKS);
    if (!link || event.ctrlKey || event.metaKey || event.shiftKey) return;
    if (unanswered(root).length && !root.heldLink) {
      event.preventDefault();
      event.stopPropagation();
      root.heldLink = link;
    } else {
      root.heldLink = null;
    }
  }, true);
}

function mount(parentElement, data) {
  const root = Object.assign(document.createElement("div"), {
    className: "gcb", innerHTML: data.frame, waiting: [], sent: 0, answered: 0,
  });
  parentElement.append(root);
  listen(root);
  followSelection(root);
  followShortcuts(root);
  finishBeforeLeaving(root);
  return root;
}

// Streamlit merges quick reruns, so actions are resent until the server says it has seen them.
function settle(root, data) {
  if (root.session !== data.session) root.waiting = [];  // a restarted server must not repeat them
  root.session = data.session;
  for (const {number, dialog, form} of unanswered(root).filter((sent) => sent.number <= data.seen)) {
    root.answered = number;
    if (number === data.refused) root.heldLink = null;  // stay, so that the reason can be read
    else dialog?.togglePopover(false), form?.reset();
  }
  root.sent = Math.max(root.sent, data.seen);
  root.waiting = root.waiting.filter(({number}) => number > data.seen);
  if (!unanswered(root).length) root.removeAttribute("aria-busy");
}

function fill(root, slots) {
  const prose = () => root.querySelector(".prose"), before = prose()?.innerHTML;
  for (const [name, html] of Object.entries(slots)) patch(root.querySelector(`[data-slot=${name}]`), html);
  const text = prose();
  if (text?.innerHTML === before) return;
  // The selected concept's words are brought in, unless they are in sight already.
  const top = text?.querySelector("mark.chosen")?.offsetTop;
  const isOutOfSight = top < text?.scrollTop || top > text?.scrollTop + text?.clientHeight - 20;
  if (isOutOfSight) text.scrollTo(0, top - text.clientHeight / 3);
}

// The dialog that the server draws on request opens once for each request.
function showDialog(root) {
  const dialog = root.querySelector("#dialog"), request = dialog.firstElementChild?.id;
  if (request === root.request) return;
  root.request = request;
  dialog.togglePopover(!!request);
  if (request && !dialog.contains(document.activeElement)) dialog.focus();
}

function showToast(root) {
  const toast = root.querySelector(".toast");
  toast.togglePopover(false);  // shown afresh, it lies above any open dialog
  toast.togglePopover(true);
  clearTimeout(root.toasting);
  root.toasting = setTimeout(() => toast.isConnected && toast.togglePopover(false), 9000);
}

export default function ({data, parentElement, setTriggerValue}) {
  const root = parentElement.querySelector(".gcb") ?? mount(parentElement, data);
  root.send = (action, dialog) => {
    root.waiting.push({number: ++root.sent, subject: root.dataset.subject, action, dialog});
    if (action[0] !== "refresh") root.setAttribute("aria-busy", "true");
    setTriggerValue("actions", root.waiting.map((sent) => [sent.number, sent.subject, ...sent.action]));
  };
  settle(root, data);

  const moved = root.dataset.subject !== data.subject;
  root.dataset.subject = data.subject;
  if (moved) root.querySelector(".prose")?.scrollTo(0, 0);
  keepingFocus(root, () => keepingInput(root, root.answered, () => fill(root, data.slots)));
  showDialog(root);
  showAddress(root);
  for (const holder of root.querySelectorAll("[data-figure]")) {
    const figure = data.figures[holder.dataset.figure];
    if (figure) draw(root, holder, figure, data.plotly);
  }
  if (moved) root.querySelectorAll(".scroll").forEach((box) => box.scrollTo(0, 0));
  if (data.slots.toast) showToast(root);
  if (root.revealed !== data.reveal) {
    root.revealed = data.reveal;
    const opened = [".evidence", ".concept.open", ".nodes .listing", "[data-slot=detail] > :first-child"];
    for (const shown of data.reveal ? opened : []) root.querySelector(shown)?.scrollIntoView({block: "nearest"});
  }
  if (!unanswered(root).length) root.heldLink?.click();
  clearTimeout(root.polling);
  if (data.poll) root.polling = setTimeout(() => root.isConnected && root.send(["refresh"]), 400);
}

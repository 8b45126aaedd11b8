// Draws what Python sends (escaped HTML and Plotly figures) and reports what the visitor does.

let plotly;
const loadPlotly = (address) => (plotly ??= new Promise((resolve) => {
  // Streamlit may put its own copy on the window, so ours is taken as it loads.
  const script = Object.assign(document.createElement("script"), {src: address});
  script.onload = () => resolve(window.Plotly);
  document.head.append(script);
}));

const identity = (element) => element && (element.name
  ? `[name="${CSS.escape(element.name)}"]`
  : element.dataset?.act && `${element.tagName}[data-act="${CSS.escape(element.dataset.act)}"]`);

function fill(slot, html) {
  if (slot.html === html) return;
  const focused = slot.contains(document.activeElement) && identity(document.activeElement);
  const opened = [...slot.querySelectorAll("details[open]")].map((details) => details.id);
  slot.innerHTML = slot.html = html;
  opened.forEach((id) => slot.querySelector(`#${id}`)?.setAttribute("open", ""));
  const text = slot.querySelector(".prose"), best = text?.querySelector("mark");
  if (best) text.scrollTop = best.offsetTop - text.clientHeight / 3;
  if (focused) (slot.querySelector(focused) ?? slot.closest("[tabindex]"))?.focus({preventScroll: true});
}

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

function listen(root) {
  const act = (element, ...values) => root.send([...JSON.parse(element.dataset.act), ...values]);
  const fields = (form) => Object.fromEntries(new FormData(form));
  root.addEventListener("click", ({target}) => {
    const control = target.closest("button[data-act], [role=button][data-act]");
    if (control) {
      control.closest("[popover]")?.hidePopover();
      control.closest(".search")?.reset();
      act(control);
    }
    if (target.matches("[data-copy]")) {
      root.querySelector("[data-address]").select();
      if (document.execCommand("copy")) target.textContent = "Copied";
    }
    root.querySelectorAll("[data-address]").forEach((box) => { box.value = location.href; });
  });
  root.addEventListener("keydown", (event) => {
    if (event.target.matches("[role=button][data-act]") && ["Enter", " "].includes(event.key)) {
      event.preventDefault();
      act(event.target);
    }
  });
  root.addEventListener("change", ({target}) => {
    if (target.form?.matches("[data-eager]")) act(target.form, fields(target.form));
    else if (target.matches("[data-act]:not([data-typing])")) act(target, target.value);
  });
  root.addEventListener("input", ({target}) => {
    if (!target.matches("[data-typing]")) return;
    clearTimeout(root.typing);
    root.typing = setTimeout(() => act(target, target.value), 60);
  });
  root.addEventListener("submit", (event) => {
    event.preventDefault();
    clearTimeout(root.typing);
    act(event.target, fields(event.target));
  });
}

export default function ({data, parentElement, setTriggerValue}) {
  let root = parentElement.querySelector(".gcb");
  if (!root) {
    root = Object.assign(document.createElement("div"), {className: "gcb", waiting: [], sent: 0});
    root.innerHTML = data.frame;
    parentElement.append(root);
    listen(root);
  }
  // Streamlit merges quick reruns, so actions are resent until the server says it has seen them.
  root.sent = Math.max(root.sent, data.seen);
  root.waiting = root.waiting.filter(([number]) => number > data.seen);
  root.send = (action) => {
    root.waiting.push([++root.sent, ...action]);
    if (action[0] !== "refresh") root.setAttribute("aria-busy", "true");
    setTriggerValue("actions", [...root.waiting]);
  };
  if (!root.waiting.length) root.removeAttribute("aria-busy");

  const moved = root.dataset.subject !== data.subject;
  root.dataset.subject = data.subject;
  for (const [name, html] of Object.entries(data.slots)) {
    fill(root.querySelector(`[data-slot=${name}]`), html);
  }
  for (const holder of root.querySelectorAll("[data-figure]")) {
    draw(root, holder, data.figures[holder.dataset.figure], data.plotly);
  }
  if (moved) root.querySelectorAll(".scroll").forEach((box) => box.scrollTo(0, 0));
  if (data.close) root.querySelectorAll(":popover-open").forEach((box) => box.hidePopover());
  if (data.slots.toast) {
    const toast = root.querySelector(".toast");
    toast.togglePopover(false);  // shown afresh, it lies above any open dialog
    toast.togglePopover(true);
    clearTimeout(root.toasting);
    root.toasting = setTimeout(() => toast.isConnected && toast.togglePopover(false), 9000);
  }
  if (root.revealed !== data.reveal) {
    root.revealed = data.reveal;
    for (const shown of data.reveal ? [".evidence", ".concept.open", ".nodes .listing"] : []) {
      root.querySelector(shown)?.scrollIntoView({block: "nearest"});
    }
  }
  clearTimeout(root.polling);
  if (data.poll) root.polling = setTimeout(() => root.isConnected && root.send(["refresh"]), 400);
}

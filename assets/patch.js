// Brings the page up to date in place. An element that is still wanted is never replaced, so it
// keeps its focus, caret, scroll position, open state, and any click that is half made.

const FIELDS = "input:not([data-address]), select, textarea";
const VISITORS_OWN = {DETAILS: "open"};  // attributes that the visitor sets, not the server

// A control is known by what it does, and a box by the first control in it.
function signature(element) {
  const {tagName, id, classList, dataset} = element;
  const own = id || element.getAttribute("name") || dataset.act || element.getAttribute("popovertarget");
  if (own) return {exact: `${tagName} ${own}`};
  const kind = `${tagName}.${classList[0] ?? ""}`;
  return {kind, exact: `${kind} ${element.querySelector("[data-act]")?.dataset.act}`};
}

// Each wanted element's counterpart on the page: the same one, or else one of its kind.
function counterparts(present, wanted) {
  const pairs = new Map(), taken = new Set();
  for (const level of ["exact", "kind"]) {
    const free = Map.groupBy(present.filter((old) => !taken.has(old)), (old) => signature(old)[level]);
    free.delete(undefined);
    for (const element of wanted.filter((each) => !pairs.has(each))) {
      const old = free.get(signature(element)[level])?.shift();
      if (old) pairs.set(element, old), taken.add(old);
    }
  }
  present.filter((old) => !taken.has(old)).forEach((old) => old.remove());
  return pairs;
}

const isInUse = (element) => element.contains(document.activeElement)
  || element.matches(":popover-open, :has(:popover-open)");

function patchAttributes(old, wanted) {
  for (const name of old.getAttributeNames()) {
    const isKept = name === VISITORS_OWN[old.tagName] || (name === "tabindex" && old === document.activeElement);
    if (!wanted.hasAttribute(name) && !isKept) old.removeAttribute(name);
  }
  for (const {name, value} of wanted.attributes) {
    if (old.getAttribute(name) !== value) old.setAttribute(name, value);
  }
}

function patchChildren(parent, wanted) {
  const pairs = counterparts([...parent.children], [...wanted.children]);
  let next = parent.firstChild;
  const drop = () => {
    const gone = next;
    next = next.nextSibling;
    gone.remove();
  };
  for (const node of [...wanted.childNodes]) {
    const old = pairs.get(node);
    if (node instanceof Text && next instanceof Text) {
      if (next.data !== node.data) next.data = node.data;
      next = next.nextSibling;
    } else if (!old) {
      parent.insertBefore(node, next);
    } else {
      // Moving an element would close and blur it, so what stands before it makes way instead.
      while (next && next !== old && (next instanceof Text || isInUse(old))) drop();
      if (next === old) next = next.nextSibling;
      else parent.insertBefore(old, next);
      if (old.isEqualNode(node)) continue;
      patchAttributes(old, node);
      patchChildren(old, node);
    }
  }
  while (next) drop();
}

function patch(slot, html) {
  if (slot.html === html) return;
  const template = Object.assign(document.createElement("template"), {innerHTML: html});
  slot.html = html;
  patchChildren(slot, template.content);
}

const valueProperty = (field) => (field.type === "checkbox" ? "checked" : "value");

function serversValue(field) {
  if (field.type === "checkbox") return field.defaultChecked;
  if (field.tagName !== "SELECT") return field.defaultValue;
  return (field.querySelector("[selected]") ?? field.options[0])?.value;
}

// Runs `redraw`, then gives each field the server's value, unless the visitor's is newer.
// `answered` is the last action that the server has seen, and `field.touched` the last that had
// been sent when the field was changed.
function keepingInput(root, answered, redraw) {
  const fields = [...root.querySelectorAll(`[data-slot] :is(${FIELDS})`)];
  const before = fields.map((field) => [field, field[valueProperty(field)], serversValue(field)]);
  redraw();
  for (const [field, shown, given] of before) {
    const isSentAtOnce = field.matches("[data-act], [data-eager] *"), now = serversValue(field);
    const value = field.touched >= answered || (!isSentAtOnce && now === given) ? shown : now;
    if (field[valueProperty(field)] !== value) field[valueProperty(field)] = value;
  }
}

// Runs `redraw`. If that takes the focused control away, the keyboard goes on from the same place.
// No other control gets the focus, because a second key press would then act on it.
function keepingFocus(root, redraw) {
  const focused = document.activeElement, around = [];
  for (let box = focused.parentElement; root.contains(box); box = box.parentElement) around.push(box);
  redraw();
  const isUsable = (element) => element.isConnected && !element.disabled && element.checkVisibility();
  const isLost = [focused, document.body].includes(document.activeElement);
  if (!around.length || !isLost) return;
  const twins = [...root.querySelectorAll(focused.tagName)]
    .filter((other) => focused.dataset.act && other.dataset.act === focused.dataset.act);
  const heir = [focused, ...twins.filter((twin) => twin.role === focused.role), ...around].find(isUsable);
  if (heir && heir.tabIndex < 0) heir.tabIndex = -1;
  heir?.focus({preventScroll: true});
}

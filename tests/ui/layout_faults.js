// Lists the controls that are clipped or covered. Each is scrolled to as a visitor would:
// never sideways, nor within a box that hides the rest.
() => {
  const faults = [], name = (element) => element.outerHTML.slice(0, 130);
  const controls = "a[href], button, input:not([type=file]), select, textarea, summary, [role=button]";
  for (const found of document.querySelectorAll(`${controls}, .answer, .change > *, .draft .tag`)) {
    const control = found.matches("[type=radio], [type=checkbox]") ? found.closest("label") ?? found : found;
    const isHidden = !control.checkVisibility({visibilityProperty: true, opacityProperty: true});
    if (isHidden || control.closest("svg, [aria-hidden=true], [data-collapsed=true]")) continue;
    if (control.getBoundingClientRect().width < 3) continue;  // stands behind its own label
    control.scrollIntoView({block: "center"});
    const box = control.getClientRects()[0];
    for (let outer = control.parentElement; outer; outer = outer.parentElement) {
      const {overflowY, overflowX} = getComputedStyle(outer);
      if (outer.scrollLeft && !outer.querySelector(":scope > .matrix")) faults.push(`aside: ${name(control)}`);
      if (outer.scrollTop && overflowY === "hidden") faults.push(`hidden: ${name(control)}`);
    }
    if (control.matches(".answer") && control.scrollHeight > control.clientHeight + 1) faults.push(`cut: ${name(control)}`);
    for (const across of [0.15, 0.5, 0.85]) {
      const top = document.elementFromPoint(box.x + across * box.width, box.y + box.height / 2);
      const isOwn = top && (control.contains(top) || (top.contains(control) && control.disabled));
      if (!isOwn) faults.push(`covered: ${name(control)} by ${top && name(top)}`);
    }
  }
  for (const box of [document.documentElement, ...document.querySelectorAll("[data-testid=stMain]")]) {
    if (box.scrollWidth > box.clientWidth + 1) faults.push("the page is wider than the screen");
  }
  return [...new Set(faults)];
}

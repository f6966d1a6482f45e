/**
 * Makes the children of `current` match those of `wanted`, touching only what differs, so that
 * focus, selection and scroll survive. An element with an id is matched by it, others by position.
 * One marked data-kept stays as it is for as long as its id is wanted.
 * @param {Element} current
 * @param {ParentNode} wanted
 */
export function morphChildren(current, wanted) {
  const wantedIds = new Set([...wanted.children].map((child) => child.id));
  const byId = new Map();
  // Dropping these first spares their siblings a move, which would take the focus from them.
  for (const child of [...current.children]) {
    if (child.id && !wantedIds.has(child.id)) child.remove();
    else if (child.id) byId.set(child.id, child);
  }

  let next = current.firstChild;
  for (const model of [...wanted.childNodes]) {
    const id = idOf(model);
    // Spare white space must not stand between an element and its match.
    while (next instanceof Text && model instanceof Element && !next.data.trim()) next = removeAndAdvance(next);
    const match = id ? byId.get(id) : next && !idOf(next) ? next : undefined;
    if (!match || match.nodeName !== model.nodeName) {
      current.insertBefore(model, next);
      continue;
    }
    if (match === next) next = match.nextSibling;
    else current.insertBefore(match, next);
    morph(match, model);
  }
  while (next) next = removeAndAdvance(next);
}

/**
 * @param {Node} current
 * @param {Node} wanted
 */
function morph(current, wanted) {
  if (current.isEqualNode(wanted)) return;
  if (!(current instanceof Element && wanted instanceof Element)) {
    current.nodeValue = wanted.nodeValue;
    return;
  }
  if (current.hasAttribute("data-kept")) return;
  for (const name of current.getAttributeNames()) {
    if (!wanted.hasAttribute(name)) current.removeAttribute(name);
  }
  for (const { name, value } of wanted.attributes) {
    if (current.getAttribute(name) !== value) current.setAttribute(name, value);
  }
  morphChildren(current, wanted);
}

/** @param {Node} node */
function idOf(node) {
  return node instanceof Element ? node.id : "";
}

/** @param {ChildNode} node */
function removeAndAdvance(node) {
  const next = node.nextSibling;
  node.remove();
  return next;
}

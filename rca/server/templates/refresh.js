// Keeps a page up to date without reloading it. Each part marked `data-live` is brought into line
// with the server's, child by child. A child that the reader is using is left as it is.

const inUse = (node) => {
  const selection = getSelection();
  const typedIn = (field) => field.value !== field.defaultValue;
  return (
    node.contains(document.activeElement) ||
    (!selection.isCollapsed && selection.containsNode(node, true)) ||
    [...node.querySelectorAll("input")].some(typedIn)
  );
};

// Rows have ids. Any other child is known by its tag, and its place among those with that tag.
const byKey = (parent) => {
  const seen = {};
  const key = (child) => child.id || child.tagName + (seen[child.tagName] = (seen[child.tagName] ?? 0) + 1);
  return new Map([...parent.children].map((child) => [key(child), child]));
};

const update = (part, fresh) => {
  const shown = byKey(part);
  const wanted = [...byKey(fresh)].map(([key, child]) => {
    const old = shown.get(key);
    return old && (old.isEqualNode(child) || inUse(old)) ? old : child;
  });
  const staying = new Set(wanted);
  for (const old of shown.values()) if (!staying.has(old) && !inUse(old)) old.remove();
  // From the end, and never moving a child that is in use, which would lose its focus.
  let next = null;
  for (const child of wanted.reverse()) {
    const inPlace = child.parentNode === part && (child.nextElementSibling === next || inUse(child));
    if (!inPlace) part.insertBefore(child, next);
    next = child;
  }
};

const refresh = async () => {
  const offline = document.getElementById("offline");
  try {
    // `location.href` would carry a password typed into the address, which `fetch` refuses.
    const address = location.origin + location.pathname + location.search;
    const reply = await fetch(address, { signal: AbortSignal.timeout(10000) });
    if (!reply.ok) throw new Error(reply.statusText);
    const page = new DOMParser().parseFromString(await reply.text(), "text/html");
    if (!page.body.dataset.refresh) return location.reload(); // it has become a report
    for (const part of document.querySelectorAll("[data-live]")) update(part, page.getElementById(part.id));
    document.body.className = page.body.className;
    document.body.dataset.refresh = page.body.dataset.refresh;
    offline.hidden = true;
  } catch {
    offline.hidden = false;
  }
};

const later = () =>
  setTimeout(async () => {
    if (!document.hidden) await refresh();
    later();
  }, 1000 * document.body.dataset.refresh);

later();

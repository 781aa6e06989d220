// The address holds all that is chosen, so every view has a link and Back works.
//
//   project, host, model, tag, from, to   the filters
//   view=tasks, view=sessions             a list
//   with=tool:bash                        the row that led there
//   task=ID                               one task
//   mark=cause:model                      what to mark in it, if not that row
//   at=models                             the section to scroll to
//   tools.find, waterfall.open            a key with a dot: how the reader has set a part of the view

/** @typedef {Record<string, string | undefined>} RouteChanges */

export const FILTER_KEYS = ["project", "host", "model", "tag", "from", "to"];

export function route() {
  return new URLSearchParams(location.hash.slice(1));
}

/** @param {string} key */
export function isSetting(key) {
  return key.includes(".");
}

/** @param {[string, string][]} kept @param {RouteChanges} changes */
function address(kept, changes) {
  const keys = new URLSearchParams(kept);
  for (const [key, value] of Object.entries(changes)) {
    if (value) keys.set(key, value);
    else keys.delete(key);
  }
  // A bare `#` would scroll to the top.
  return `#${String(keys) || "view=overview"}`;
}

/** The address of another view, with the same filters. @param {RouteChanges} view */
export function linkTo(view) {
  return address([...route()].filter(([key]) => FILTER_KEYS.includes(key)), view);
}

/** The address of the tasks of a row. @param {string} id */
export function linkToTasks(id) {
  return linkTo({ view: "tasks", with: id });
}

/** The address of this view, with some changes. It has no settings, since a view gets back its latest. @param {RouteChanges} changes */
export function linkHere(changes) {
  return address([...route()].filter(([key]) => !isSetting(key)), { at: undefined, ...changes });
}

/** Notes a change in the address, but makes no step for Back. @param {RouteChanges} changes */
export function remember(changes) {
  history.replaceState(history.state, "", address([...route()], changes));
}

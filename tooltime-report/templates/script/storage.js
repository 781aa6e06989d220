// What outlasts a reload. A browser may refuse a file any storage, and the page then does without.

/** @param {"localStorage" | "sessionStorage"} store @param {string} key */
export function stored(store, key) {
  try {
    return window[store].getItem(`tooltime ${key}`);
  } catch {
    return null;
  }
}

/** @param {"localStorage" | "sessionStorage"} store @param {string} key @param {string} value */
export function keep(store, key, value) {
  try {
    window[store].setItem(`tooltime ${key}`, value);
  } catch {
    // It is only forgotten sooner.
  }
}

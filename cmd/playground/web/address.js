// The state lives after the # of the address, which a browser sends to no server.

const longestPoints = 30_000;
const pause = 250; // ms; browsers limit how often the address may change
let timer = 0;

/** @returns {State} */
export function readAddress() {
  clearTimeout(timer);
  return { view: "descent", ...Object.fromEntries(new URLSearchParams(location.hash.slice(1))) };
}

/** @param {State} state */
export function fitsInLink(state) {
  return (state.points ?? "").length <= longestPoints;
}

/** @param {State} state */
export function linkTo(state) {
  const { view, example, ...rest } = fitsInLink(state) ? state : { ...state, points: "" };
  const entries = Object.entries({ view, example, ...rest }).filter(([key, value]) => value !== undefined && (value !== "" || !/^lambda/.test(key)));
  const url = new URL(location.href);
  url.hash = new URLSearchParams(entries).toString().replace(/%2C|%3B|%3A/g, decodeURIComponent);
  return url.href;
}

/** @param {State} state */
export function writeAddress(state) {
  clearTimeout(timer);
  timer = setTimeout(() => history.replaceState(null, "", linkTo(state)), pause);
}

/**
 * Leaves one state for another, to which the Back button returns.
 * @param {State} from
 * @param {State} to
 */
export function pushAddress(from, to) {
  clearTimeout(timer);
  history.replaceState(null, "", linkTo(from));
  history.pushState(null, "", linkTo(to));
}

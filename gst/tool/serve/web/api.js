/** The HTTP API, which openapi.yaml describes, and its live events. */

/**
 * @typedef {"known" | "unknown" | "uncertain"} FaceStatus
 * @typedef {{visit: string, source: string, start: number | null, end: number | null,
 *   time: string | null, date: string, status: FaceStatus, name: string | null,
 *   score: number | null, group: number | null, portrait: boolean, video: boolean,
 *   corrected: boolean}} Visit
 * @typedef {{group: number, name: string | null, visits: number, sources: number, first: string,
 *   last: string, best: string, ignored: boolean}} Group
 * @typedef {{id: number, file: string}} Photo
 * @typedef {{id: number | null, name: string, photos: Photo[]}} Person
 * @typedef {{face: number, name: string | null, picture: string}} FoundFace
 * @typedef {{name?: string | null, photo?: number | null, file?: string}} Entry
 * @typedef {Entry & {finding: string, message: string, other?: Entry}} Finding
 * @typedef {{event: string, face: {name: string | null}}} FaceEvent
 * @typedef {{name: string, state: string, reason: string | null, fps: number, zones: string,
 *   in_view: FaceEvent[]}} Camera
 * @typedef {{time: string, picture: string,
 *   faces: {box: number[], status: FaceStatus, name: string | null}[]}} Frame
 * @typedef {{configuration: string, history: boolean, writable: boolean, people: number,
 *   cameras: number}} Status
 * @typedef {Record<string, string | number | null | undefined>} Params
 */

export const MAX_LIMIT = 1000;

/** Fires the service's events by their names, and `change` when all should be fetched again. */
export const live = new EventTarget();

/** @param {Params} params Those that are empty are left out. */
export function query(params) {
  const given = Object.entries(params).filter(([, value]) => value);
  const text = new URLSearchParams(given.map(([key, value]) => [key, String(value)])).toString();
  return text && `?${text}`;
}

/**
 * @param {string} method
 * @param {string} path
 * @param {object} [body] A photo, or else what to send as JSON.
 * @returns {Promise<any>}
 */
export async function call(method, path, body) {
  const response = await fetch(`api/${path}`, {
    method,
    body: body instanceof Blob ? body : JSON.stringify(body),
  }).catch(() => Promise.reject(new Error("the service cannot be reached")));

  if (response.status === 401 || response.status === 429) location.reload();
  if (response.status === 204) return null;
  const reply = await response.json().catch(() => ({ error: `HTTP status ${response.status}` }));
  if (!response.ok) throw new Error(reply.error);
  return reply;
}

/**
 * @param {string} path
 * @param {Params} [params]
 */
export const get = (path, params = {}) => call("GET", path + query(params));

/** @returns {Promise<Status>} */
export const getStatus = () => get("status");

/** @returns {Promise<Camera[]>} */
export const getCameras = async () => (await get("cameras", { limit: MAX_LIMIT })).cameras;

/** @param {string} visit */
export const visitPortrait = (visit) => `api/visits/${visit}/portrait`;

/** @param {Photo} photo */
export const photoPortrait = (photo) => `api/photos/${photo.id}/portrait`;

export const announceChange = () => live.dispatchEvent(new Event("change"));

/**
 * Follows the service's events while the page is in view: a browser allows a host few connections.
 * Resolves when it is time to show the first screen.
 * @param {(connected: boolean) => void} onConnection
 */
export function followEvents(onConnection) {
  /** @type {EventSource | undefined} */
  let source;
  let isShown = false;

  function connect() {
    source?.close();
    if (document.hidden) return;
    const opened = (source = new EventSource("api/events"));
    opened.onopen = () => {
      onConnection(true);
      if (isShown) announceChange();
    };
    opened.onerror = () => {
      onConnection(false);
      // The browser tries again by itself, unless it was refused.
      if (opened.readyState === EventSource.CLOSED)
        setTimeout(() => getStatus().then(connect, connect), 2000);
    };
    for (const kind of ["face", "visit", "history", "people", "cameras"])
      opened.addEventListener(kind, ({ data }) =>
        live.dispatchEvent(new CustomEvent(kind, { detail: JSON.parse(data) })));
  }

  document.addEventListener("visibilitychange", connect);
  connect();
  return new Promise((resolve) => {
    source?.addEventListener("open", resolve);
    // A proxy may hold a stream back.
    setTimeout(resolve, 300);
  }).then(() => (isShown = true));
}

/**
 * Calls `refresh` after each of these kinds of event, and after `change`; but never twice at once,
 * and not so often that a busy service is kept busier. Returns a function that does so now.
 * @param {string[]} kinds
 * @param {() => Promise<unknown>} refresh
 * @param {AbortSignal} signal
 */
export function refreshOn(kinds, refresh, signal) {
  let wanted = false;
  let busy = false;

  async function run() {
    wanted = true;
    if (busy) return;
    busy = true;
    while (wanted && !signal.aborted) {
      wanted = false;
      // What is shown stays, and the next event tries again.
      await refresh().catch(() => {});
      await new Promise((resolve) => setTimeout(resolve, 300));
    }
    busy = false;
  }

  for (const kind of [...kinds, "change"]) live.addEventListener(kind, run, { signal });
  return run;
}

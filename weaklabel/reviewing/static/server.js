// Requests to weaklabel, and the status that it last reported.

import { say } from "./words.js";

export const token = new URLSearchParams(location.search).get("token");
export const shared = { status: {}, isOffline: false, onStatus: () => {} };

/** GET, or with a body POST. A failure is thrown with a message for the user. */
export async function request(path, body) {
  let response;
  try {
    const options = body === undefined ? {} : { method: "POST", body: JSON.stringify(body) };
    response = await fetch(`api/${path}`, { ...options, headers: { "X-Token": token } });
  } catch {
    // Handled below, as is the refusal of an old token by a new run on the same port.
  }
  shared.isOffline = !response || response.status === 403;
  if (shared.isOffline) throw new Error(say("offline"));
  if (!response.ok) throw new Error(say("failed", await response.text()));
  const values = await response.json();
  if (path === "status" || values.status) {
    shared.status = values.status ?? values;
    shared.onStatus();
  }
  return values;
}

/** Ignores calls while one is under way, so that a double press never answers a question that nobody has seen. */
export function oneAtATime(action) {
  let isBusy = false;
  return async (...values) => {
    if (isBusy) return;
    isBusy = true;
    try {
      await action(...values);
    } finally {
      isBusy = false;
    }
  };
}

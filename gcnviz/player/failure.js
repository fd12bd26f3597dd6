/** What to tell the viewer when something cannot be fetched. It imports nothing, since app/component.js includes its text. */

export class Failure extends Error {
  /** @param {string} what @param {string} url @param {Response | null} response none, if nothing answered @param {string} [advice] */
  constructor(what, url, response, advice) {
    const answer = response ? `answered HTTP ${response.status}${response.ok ? ", but with something else" : ""}` : "did not answer";
    advice ??=
      !response || response.status >= 500
        ? "Check that gcnviz is still running and that you are connected, then reload the page."
        : "Reload the page, and log in if asked. If that does not help, have the proxy pass this address on to gcnviz.";
    super(`${what} could not be loaded: ${new URL(url, location.href).pathname} ${answer}. ${advice}`);
  }
}

/**
 * A browser does not tell a page why a script failed, so this asks for it again, and for all that it imports.
 * It rejects with the Failure of the first that does not come.
 * @param {string} what @param {string} url @param {Set<string>} [seen]
 */
export async function checkScript(what, url, seen = new Set()) {
  if (seen.has(url)) return;
  seen.add(url);
  const response = await fetch(url).catch(() => null);
  if (!response?.ok || !response.headers.get("content-type")?.includes("javascript")) throw new Failure(what, url, response);
  for (const [, name] of (await response.text()).matchAll(/^import .* "(.+)";/gm)) {
    await checkScript(what, new URL(name, url).href, seen);
  }
}

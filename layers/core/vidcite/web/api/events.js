// Reading server-sent events from a response. EventSource can't send a body or a key.

/**
 * @param {Response} response
 * @param {AbortSignal} signal
 * @returns {AsyncGenerator<{ name: string, data: string }>}
 */
export async function* events(response, signal) {
  const reader = /** @type {ReadableStream<BufferSource>} */ (response.body)
    .pipeThrough(new TextDecoderStream(), { signal })
    .getReader();
  let unread = "";
  for (let chunk = await reader.read(); !chunk.done; chunk = await reader.read()) {
    const blocks = (unread + chunk.value).split("\n\n");
    unread = blocks.pop() ?? "";
    for (const block of blocks) {
      const data = values(block, "data:");
      if (data.length) yield { name: values(block, "event:")[0] ?? "message", data: data.join("\n") };
    }
  }
}

/**
 * Only the first space after the colon belongs to the format. Any others are the answer's.
 * @param {string} block
 * @param {string} prefix
 */
function values(block, prefix) {
  return block
    .split("\n")
    .filter((line) => line.startsWith(prefix))
    .map((line) => line.slice(prefix.length).replace(/^ /, ""));
}

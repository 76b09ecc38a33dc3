// Calls the server.

/** The server could not be reached, or did not do what was asked. It is never a verdict. */
export class Refusal extends Error {
  constructor({ message, field = null }, status = null) {
    super(message);
    this.field = field;
    this.status = status;
  }
}

export const noAnswer = () =>
  new Refusal({ message: "the server does not answer; check that fourops serve is running" });

/** Sends the request and reads its response. A lost connection becomes a refusal. */
async function exchange(command, options, read) {
  try {
    const response = await fetch(`api/${command}`, options);
    if (!response.ok) throw new Refusal(await response.json(), response.status);
    const reply = await read(response);
    options.signal?.throwIfAborted();
    return reply;
  } catch (error) {
    options.signal?.throwIfAborted();
    throw error instanceof Refusal ? error : noAnswer();
  }
}

function posting(request, signal, accept = "*/*") {
  const headers = { "Content-Type": "application/json", Accept: accept };
  return { method: "POST", headers, body: JSON.stringify(request), signal };
}

const readJson = (response) => response.json();

export function getCatalogue(signal) {
  return exchange("catalogue", { signal }, readJson);
}

export function post(command, request, signal) {
  return exchange(command, posting(request, signal), readJson);
}

export function postForFile(command, request, signal) {
  return exchange(command, posting(request, signal), (response) => response.blob());
}

/** As `post`, and calls `onUpdate` with each piece of news before the result. */
export function postWithUpdates(command, request, signal, onUpdate) {
  return exchange(command, posting(request, signal, "application/x-ndjson"), async (response) => {
    for await (const line of linesOf(response)) {
      const news = JSON.parse(line);
      if (news.error) throw new Refusal(news.error);
      if (news.result) return news.result;
      onUpdate(news);
    }
    throw new Error("the reply was cut short");
  });
}

async function* linesOf(response) {
  const reader = response.body.pipeThrough(new TextDecoderStream()).getReader();
  let rest = "";
  for (let piece = await reader.read(); !piece.done; piece = await reader.read()) {
    const lines = (rest + piece.value).split("\n");
    rest = lines.pop();
    yield* lines;
  }
}

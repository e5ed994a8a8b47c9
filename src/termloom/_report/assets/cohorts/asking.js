// Every answer about a cohort comes from the server. The page works none out.

import { ask } from "../edits/server.js";

// Its message is for the reader.
export class Unanswered extends Error {}

export async function askAbout(path, request = {}) {
  let [response, answer] = [null, null];
  try {
    response = await ask(path, request);
    answer = await response.json();
  } catch (error) {
    if (!(error instanceof TypeError)) throw error;
    throw new Unanswered("The server failed or has stopped. Start it again: all that was saved is kept.");
  }
  if (!response.ok) throw new Unanswered(answer.error);
  return answer;
}

// Does some work, and gives null; or else the message that says why it could not be done.
export async function refusalOf(work) {
  try {
    await work();
    return null;
  } catch (error) {
    if (error instanceof Unanswered) return error.message;
    throw error;
  }
}

// Gives a function that does pieces of work in the order asked. `holder` is busy until all have ended.
export function oneAtATime(holder) {
  let [last, waiting] = [Promise.resolve(), 0];
  return (work) => {
    waiting++;
    holder.setAttribute("aria-busy", true);
    last = last.then(() => refusalOf(work)).finally(() => holder.setAttribute("aria-busy", --waiting > 0));
    return last;
  };
}

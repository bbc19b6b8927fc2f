// Asks the service, and words its failures for someone who is no programmer.

let token = "";

export class NoAccess extends Error {}

export function useToken(text) {
  token = text.trim();
}

export async function ask(path, body) {
  const refusal = new NoAccess(token && "That token is wrong. Copy it again, without quotes around it.");
  if (/[^!-~]/.test(token)) throw refusal;
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const reply = await fetch(`page/${path}`, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) })
    .catch(() => { throw new Error("relsim does not answer. If this lasts, tell whoever runs it."); });
  if (reply.status === 401) throw refusal;
  if (reply.status === 502) throw new Error("The search server does not answer. If this lasts, tell whoever runs it.");
  const answer = await reply.json().catch(() => ({ error: "Something went wrong. Try again." }));
  if (!reply.ok) throw new Error(answer.error);
  return answer;
}

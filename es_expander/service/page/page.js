// Text from users and documents is only ever appended as text, never parsed as markup.
"use strict";

const VIEWS = { search: showSearch, queue: showQueue, decisions: showDecisions };
const PAIRS_A_PAGE = 5;
const DECISIONS_SHOWN = 200;
const $ = (id) => document.getElementById(id);
let token = "", state, searched = "", skip = 0, reversal, isSaving = false, latestSearch = 0;

function element(tag, properties, ...children) {
  const made = Object.assign(document.createElement(tag), properties);
  made.append(...children.filter(Boolean));
  return made;
}

const counted = (number, one, many = `${one}s`) => `${number.toLocaleString("en")} ${number === 1 ? one : many}`;
const view = () => (Object.hasOwn(VIEWS, location.hash.slice(1)) ? location.hash.slice(1) : "search");

async function ask(path, body) {
  const headers = { "Content-Type": "application/json", ...(token && { Authorization: `Bearer ${token}` }) };
  const reply = await fetch(`page/${path}`, { headers, ...(body && { method: "POST", body: JSON.stringify(body) }) })
    .catch(() => { throw new Error("relsim does not answer. Start relsim serve again, and then try once more."); });
  const answer = await reply.json().catch(() => ({ error: `The reply had status ${reply.status}. Try again.` }));
  if (reply.ok) return answer;
  if (reply.status === 401) {
    $("sign-in").hidden = false;
    $("main").hidden = $("views").hidden = true;
    $("token").select();
    $("token").focus();
  }
  throw new Error(reply.status === 502 ? `The search server failed. ${answer.error}` : answer.error);
}

/** An event handler that runs `work` and shows its error. */
const attempt = (work) => async (event) => {
  event?.preventDefault();
  $("problem").textContent = "";
  try {
    await work();
  } catch (error) {
    $("problem").textContent = error.message;
  }
};

async function show() {
  state = await ask("state");
  $("sign-in").hidden = true;
  $("main").hidden = $("views").hidden = false;
  $("index").textContent = state.index;
  $("read-only").textContent = state.read_only;
  $("add").disabled = Boolean(state.read_only);
  for (const name in VIEWS) $(`${name}-view`).hidden = name !== view();
  for (const link of $("views").children) link.ariaCurrent = link.hash === `#${view()}` ? "page" : null;
  await VIEWS[view()]();
}

function sentence({ first, second, verdict }) {
  return {
    both: `“${first}” and “${second}” find each other.`,
    one_way: `“${first}” finds “${second}”, but not the reverse.`,
    reject: `“${first}” and “${second}” never find each other.`,
    undo: `The model decides on “${first}” and “${second}” again.`,
  }[verdict];
}

async function decide(decision) {
  if (isSaving) throw new Error("The last decision is still being saved. Wait for it, and then try again.");
  const row = document.activeElement.closest(".pairs > li"), list = row?.parentElement;
  const place = row ? [...list.children].indexOf(row) : 0;
  isSaving = true;
  $("status").textContent = "Saving…";
  try {
    ({ reversal } = await ask("decide", decision));
    $("undo").hidden = false;
    await show().catch((error) => { $("problem").textContent = error.message; });
    $("status").textContent = `Saved. ${sentence(decision)}`;
  } catch (error) {
    $("status").textContent = "";
    throw error;
  } finally {
    isSaving = false;
  }
  // The list was drawn anew, and a keyboard user goes on from the same place in it.
  if (list) ((list.children[place] ?? list.lastElementChild)?.querySelector("button") ?? $("undo")).focus();
}

function actions(first, second, labels) {
  const buttons = Object.entries(labels).map(([verdict, label]) => element("button", {
    ariaLabel: `${label}: ${first}, ${second}`,
    title: sentence({ first, second, verdict }),
    disabled: Boolean(state.read_only),
    onclick: attempt(() => decide({ first, second, verdict })),
  }, label));
  return element("div", { className: "actions" }, ...buttons);
}

function hitList(hits, isMarked) {
  return element("ol", { className: "hits" }, ...hits.map(({ id, text, is_added }) => element(
    "li", { className: isMarked && is_added ? "added" : "", title: `id ${id}` },
    isMarked && is_added && element("strong", {}, "New: "), text || `id ${id}`,
  )));
}

function pairRow({ typed, term, score, relation, reason, brought, searches, example }) {
  const use = searches ? `In ${counted(searches, "search", "searches")}, such as “${example}”. ` : "";
  const effect = brought?.total ? `Brings ${counted(brought.total, "new hit")}` : "Brings no new hit to this query. See where it occurs";
  const about = element("div", { className: "about" },
    element("p", {}, element("strong", {}, `${typed} → ${term}`), element("span", { className: "quiet" }, ` ${relation}, ${score.toFixed(2)}`)),
    element("p", {}, use, element("span", { className: "quiet" }, reason)),
    brought && element("details", { open: Boolean(searches) }, element("summary", {}, effect), hitList(brought.hits, false)));
  const labels = { both: "Accept both ways", one_way: "Accept one way", reject: "Reject" };
  return element("li", {}, about, relation !== "pinned" && actions(typed, term, labels));
}

async function showSearch() {
  if (!searched) return $("text").focus();
  const number = ++latestSearch;
  const found = await ask("search", { text: searched }).catch((error) => {
    $("results").hidden = true;
    throw error;
  });
  if (number !== latestSearch) return;
  const adding = found.added.filter((one) => one.brought), ordering = found.added.filter((one) => !one.brought);
  $("results").hidden = false;
  $("notes").textContent = found.notes.join(" ");
  $("nothing-added").hidden = adding.length > 0;
  $("added").replaceChildren(...adding.map(pairRow));
  $("ordering-box").hidden = !ordering.length;
  $("ordering-title").textContent = `${counted(ordering.length, "related term")}, to order the hits`;
  $("ordering").replaceChildren(...ordering.map(pairRow));
  for (const [side, title, remedy] of [
    ["plain", "Plain", "No document matches the words as they were typed."],
    ["expanded", "Expanded", "No hits. Try fewer words, or add a pair with the word that your documents use."],
  ]) {
    $(`${side}-title`).textContent = `${title}: ${counted(found[side].total, "hit")}`;
    $(side).replaceChildren(found[side].total ? hitList(found[side].hits, true) : element("p", {}, remedy));
  }
}

async function showQueue() {
  const { done, total, failed, waiting, pairs } = await ask(`queue?skip=${skip}`);
  if (skip && !pairs.length) return turnPage(-1);
  $("queue-summary").textContent = !total
    ? "There is no query log. Start relsim serve with --queries FILE to see the pairs that real searches use."
    : `${counted(waiting, "pair")} to review, the most searched first, from ${counted(done, "query", "queries")}.`
      + (done < total ? ` ${(total - done).toLocaleString("en")} more are still being read.` : "")
      + (failed ? ` The search server gave no answer for ${failed}.` : "");
  $("pairs").replaceChildren(...pairs.map(pairRow));
  $("earlier").hidden = !skip;
  $("later").hidden = skip + pairs.length >= waiting;
  $("refresh").hidden = done === total;
}

async function turnPage(step) {
  skip = Math.max(0, skip + step * PAIRS_A_PAGE);
  await showQueue();
  $("pairs").querySelector("summary")?.focus();
}

function showDecisions() {
  const wanted = $("filter").value.trim().toLowerCase();
  const found = state.decisions.filter(({ first, second }) => `${first}\n${second}`.toLowerCase().includes(wanted));
  $("decisions-summary").textContent = counted(found.length, "decision")
    + (found.length > DECISIONS_SHOWN ? `, of which the first ${DECISIONS_SHOWN} are shown.` : ".");
  $("decided").replaceChildren(...found.slice(0, DECISIONS_SHOWN).map((one) => element(
    "li", {}, element("div", { className: "about" }, sentence(one)), actions(one.first, one.second, { undo: "Undo" }),
  )));
}

$("sign-in").onsubmit = attempt(() => { token = $("token").value.trim(); return show(); });
$("search-form").onsubmit = attempt(() => { searched = $("text").value.trim(); return showSearch(); });
$("add-form").onsubmit = attempt(async () => {
  await decide({ first: $("first").value, second: $("second").value, verdict: $("verdict").value });
  $("first").value = $("second").value = "";
  $("first").focus();
});
$("undo").onclick = attempt(() => decide(reversal));
$("earlier").onclick = attempt(() => turnPage(-1));
$("later").onclick = attempt(() => turnPage(1));
$("refresh").onclick = attempt(showQueue);
$("filter").oninput = showDecisions;
window.onhashchange = attempt(show);
attempt(show)();

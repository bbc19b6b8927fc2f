// Each view asks for its data, and returns a function that draws it, unless a later answer came first.
import { originName, provenance, rulesOf, save, sentence } from "./deciding.js";
import { $, Pager, counted, element, showRows } from "./elements.js";
import { ask } from "./server.js";

const showAgain = () => new Promise((done) => document.dispatchEvent(new CustomEvent("turned", { detail: done })));
const queuePager = new Pager($("queue-pages"), $("pairs"), showAgain);
const decisionsPager = new Pager($("decisions-pages"), $("decided"), showAgain);
const quiet = (text) => element("span", { className: "quiet" }, text);

function buttons(...choices) {
  const made = choices.filter(Boolean).map(([label, about, change]) => element("button", {
    ariaLabel: `${label}: ${about}`, onclick: () => save(change),
  }, label));
  return element("div", { className: "actions writing" }, ...made);
}

function hitList(hits, isMarked) {
  return element("ol", { className: "hits" }, ...hits.map(({ id, text, is_added }) => element(
    "li", { className: isMarked && is_added ? "added" : "" },
    isMarked && is_added && element("strong", {}, "New: "), text || `No. ${id}`,
  )));
}

function aboutPair({ typed, term, reason, brought, searches, example, is_accepted, is_spelling }) {
  const use = searches && `In ${counted(searches, "search", "searches")}, such as “${example}”. `;
  const effect = brought?.total ? `Brings ${counted(brought.total, "new result")}` : "Brings no new result here. See where it occurs";
  return [
    element("p", {}, element("strong", {}, brought ? `“${typed}” finds “${term}”` : `Should “${typed}” find “${term}”?`)),
    element("p", {}, use, quiet(reason), is_accepted && is_spelling && quiet(" Your team accepted this.")),
    brought && element("details", { open: Boolean(searches) }, element("summary", {}, effect), hitList(brought.hits, false)),
  ];
}

function showPairs(list, pairs) {
  showRows(list, pairs, ({ typed, term, is_accepted }) => [typed, term, is_accepted], aboutPair, (pair) => {
    const { typed, term } = pair, choice = (label, name) => [label, `${typed}, ${term}`, { add: rulesOf(name, typed, term) }];
    return buttons(
      !pair.is_accepted && choice("Accept", "accept"),
      choice("Reject", "reject"),
      !pair.is_accepted && !pair.is_spelling && choice(`Accept, and “${term}” finds “${typed}”`, "both"),
    );
  });
}

function showRules(list, rules) {
  const about = (rule) => [element("p", {}, sentence(rule)), element("p", {}, quiet(provenance(rule)))];
  showRows(list, rules, (rule) => rule, about, (rule) => buttons(["Undo", sentence(rule), { remove: [rule] }]));
}

export async function search(text) {
  const found = text && await ask("search", { text });
  return () => {
    $("results").hidden = !found;
    if (!found) return;
    const adding = found.added.filter((one) => one.brought), ordering = found.added.filter((one) => !one.brought);
    $("corrected").textContent = found.corrected ? `Read as “${found.corrected}”.` : "";
    $("nothing-added").hidden = adding.length > 0;
    showPairs($("added"), adding);
    $("barred-box").hidden = !found.barred.length;
    showRules($("barred"), found.barred);
    $("ordering-box").hidden = !ordering.length;
    $("ordering-title").textContent = `${counted(ordering.length, "more word")} that only ${ordering.length === 1 ? "changes" : "change"} the order`;
    showPairs($("ordering"), ordering);
    for (const [side, title, remedy] of [
      ["plain", "Without relsim", "Nothing has the words as they were typed."],
      ["expanded", "With relsim", "Nothing was found. Try fewer words, or add a pair with the word that you use for it."],
    ]) {
      $(`${side}-title`).textContent = `${title}: ${counted(found[side].total, "result")}`;
      $(side).replaceChildren(found[side].total ? hitList(found[side].hits, true) : element("p", {}, remedy));
    }
  };
}

export async function queue() {
  const found = await ask(`queue?skip=${queuePager.skip}`), { read, unread, total, pairs } = found;
  if (!queuePager.fits(found)) return queue();
  return () => {
    $("queue-summary").textContent = read + unread
      ? `${counted(total, "pair")} to review. Those that change most searches come first.${unread ? ` ${counted(unread, "search is", "searches are")} still being read.` : ""}`
      : "There is no list of past searches. Ask whoever runs relsim to start it with --queries.";
    showPairs($("pairs"), pairs);
    return unread > 0 && pairs.length < found.size;
  };
}

export async function decisions() {
  const origin = $("origin").selectedIndex > 0 && { origin: $("origin").value };
  const found = await ask(`decisions?${new URLSearchParams({ text: $("filter").value, skip: decisionsPager.skip, ...origin })}`);
  if (!decisionsPager.fits(found)) return decisions();
  return () => {
    const { total, rules, origins } = found, first = decisionsPager.skip + 1;
    if (!$("origin").length) $("origin").add(new Option("anywhere"));
    const listed = [...$("origin").options].slice(1).map((option) => option.value);
    for (const [name] of origins) if (!listed.includes(name)) $("origin").add(new Option(originName(name), name));
    $("decisions-summary").textContent = counted(total, "decision")
      + (total > rules.length ? `, of which ${first} to ${first + rules.length - 1} are shown.` : ".");
    showRules($("decided"), rules);
  };
}

$("filter-form").onsubmit = (event) => event.preventDefault();
$("filter-form").oninput = () => {
  decisionsPager.skip = 0;
  showAgain();
};

$("add-form").onsubmit = async (event) => {
  event.preventDefault();
  const fields = [$("first"), $("second")], typed = fields.map((field) => field.value);
  // At once, since the next pair may be typed while this one is saved.
  for (const field of fields) field.value = "";
  fields[0].focus();
  const [firsts, seconds] = typed.map((list) => list.split(/,\s+/).filter(Boolean));
  const add = firsts.flatMap((first) => seconds.flatMap((second) => rulesOf($("verdict").value, first, second)));
  const isSaved = await save({ add });
  if (!isSaved && fields.every((field) => !field.value)) fields.forEach((field, at) => { field.value = typed[at]; });
};

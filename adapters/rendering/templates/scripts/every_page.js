// Keeps what was typed when a form does not arrive, or when another form on the page is sent.
// It also closes an open menu. The pages work without this.
const forms = [...document.querySelectorAll("main form[method=post]")];
const answersIn = (form) => [...form.querySelectorAll("select, textarea, input:not([type=hidden], [type=file], [type=password])")];
const valueOf = (field) => (field.matches("[type=radio], [type=checkbox]") ? field.checked : field.value);
const valuesOf = (form) => answersIn(form).map(valueOf);
const asServed = new Map(forms.map((form) => [form, JSON.stringify(valuesOf(form))]));
const isUntouched = (form) => asServed.get(form) === JSON.stringify(valuesOf(form));

// The hidden fields name the sign-in and what the page had seen, so a draft fits only its own form.
function keyOf(form) {
  const hidden = [...form.querySelectorAll("[type=hidden]:not([name=nonce], [name=back])")];
  return JSON.stringify([form.getAttribute("action"), hidden.map((field) => field.value), answersIn(form).length]);
}

function warn(form, words) {
  form.querySelector(".unsent")?.remove();
  const line = Object.assign(document.createElement("p"), { className: "notice warning unsent", role: "alert" });
  line.textContent = words;
  form.append(line);
  line.scrollIntoView({ block: "nearest" });
}

// A draft lasts until the next of our pages arrives. If that has a new result, the form got through.
const result = new URLSearchParams(location.search).get("result");
const { drafts = {}, sentFrom = null } = JSON.parse(sessionStorage.sent ?? "{}");
delete sessionStorage.sent;
for (const form of result && result !== sentFrom ? [] : forms) {
  const draft = drafts[keyOf(form)];
  if (!draft) continue;
  answersIn(form).forEach((field, n) => (field[typeof draft[n] === "boolean" ? "checked" : "value"] = draft[n]));
  form.dispatchEvent(new Event("input"));
  warn(form, "This is what you had entered. It is not saved yet.");
}

document.addEventListener("submit", (event) => {
  const form = event.target;
  if (event.defaultPrevented || !forms.includes(form)) return;
  // A second Enter or click lands on the next item's form, whose refusal would hide the confirmation.
  if (form.querySelector("[data-one-of-many]") && document.querySelector("#confirmation") && isUntouched(form)) {
    // One that opens with an earlier decision may be sent as it is, at the second try.
    const isFilledIn = form.elements.prefilled.value;
    if (!(isFilledIn && form.querySelector(".unsent"))) {
      event.preventDefault();
      return warn(form, isFilledIn ? "This is the next one. To leave it as it is, send it again." : "Give your answer on this one first.");
    }
  }
  const touched = forms.filter((each) => !isUntouched(each));
  const drafts = Object.fromEntries(touched.map((each) => [keyOf(each), valuesOf(each)]));
  sessionStorage.sent = JSON.stringify({ drafts, sentFrom: result });
  // A browser that is offline still reaches a server on its own computer.
  if (!navigator.onLine && !["localhost", "127.0.0.1", "[::1]"].includes(location.hostname)) {
    event.preventDefault();
    warn(form, "You are offline, so nothing was recorded. Your answers are still here. Try again once you are connected.");
  }
});

const closeMenu = (kept) => document.querySelectorAll("header details").forEach((menu) => (menu.open &&= menu === kept));
document.addEventListener("click", ({ target }) => closeMenu(target.closest("header details")));
document.addEventListener("keydown", ({ key }) => key === "Escape" && closeMenu());

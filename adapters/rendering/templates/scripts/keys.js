// Typing scores, and hiding the fields whose condition is not met. Forms work without this.
//
// On a radio button, Space and the arrows pick a choice, when the reader may have meant to scroll.
// So the focus rests on the group around it, unless the user has reached the button with Tab.
const groups = [...document.querySelectorAll("fieldset[data-when]")];
const form = groups[0]?.form;
const typedGroups = () => groups.filter((group) => "typed" in group.dataset && !group.hidden);
const keysOf = (group) => [...group.querySelectorAll("[data-key]")];

// The dimension that digits go to, and those typed there that may yet become a longer number.
// On a scale that has 10, a 1 and a 0 for two dimensions therefore need a Tab between them.
let current = document.querySelector("fieldset[data-typed][aria-invalid]");
let digitsSoFar = "";
let lastPicked = null;

function focusGroup(group, options) {
  group.tabIndex = -1;
  group.focus(options);
}

function showWhatIsAsked() {
  // A condition names only earlier dimensions, and one that is disabled has no value.
  for (const group of groups) {
    const answers = new FormData(form);
    const met = JSON.parse(group.dataset.when).every(([name, labels]) => labels.includes(answers.get(name)));
    group.hidden = group.disabled = !met;
  }
}

function moveOn() {
  const asked = typedGroups();
  // The last dimension keeps the focus, so that another digit corrects its score.
  focusGroup(asked[asked.indexOf(current) + 1] ?? current);
  digitsSoFar = "";
}

function typeDigit(event) {
  const starts = (typed) => keysOf(current).filter((input) => input.dataset.key.startsWith(typed));
  if (digitsSoFar && !starts(digitsSoFar + event.key).length) {
    if (keysOf(current).some((input) => input.dataset.key === digitsSoFar)) moveOn();
    digitsSoFar = "";
  }
  const box = current.querySelector("input:not([type])");
  if (box) {
    box.focus();
    return box.select();
  }
  event.preventDefault();
  const typed = digitsSoFar + event.key;
  const matches = starts(typed);
  const choice = matches.find((input) => input.dataset.key === typed);
  if (choice) {
    choice.checked = true;
    lastPicked = choice;
    focusGroup(current);
    choice.scrollIntoView({ block: "nearest" });
    showWhatIsAsked();
  }
  if (choice && matches.length === 1) moveOn();
  else if (matches.length) digitsSoFar = typed;
}

document.addEventListener("click", ({ target }) => {
  if (!target.matches("[type=radio]:not(:focus-visible)")) return;
  lastPicked = target;
  focusGroup(target.closest("fieldset"), { preventScroll: true });
});
document.addEventListener("keydown", ({ key, target }) => {
  // Tab goes on from the choice that was just picked, and not back into its group.
  if (key === "Tab" && target === lastPicked?.closest("fieldset")) lastPicked.focus();
});

if (form) {
  showWhatIsAsked();
  addEventListener("pageshow", showWhatIsAsked);
  form.addEventListener("input", ({ target }) => {
    // A number and "not applicable" exclude each other.
    const group = target.closest("fieldset[data-when]");
    const [box, tick] = ["input:not([type])", "[type=checkbox]"].map((kind) => group?.querySelector(kind));
    if (tick && target === box) tick.checked = false;
    if (target === tick && tick.checked) box.value = "";
    digitsSoFar = "";
    showWhatIsAsked();
  });
}

if (typedGroups().length) {
  for (const hint of document.querySelectorAll("[data-with-script]")) hint.hidden = false;
  form.addEventListener("focusin", ({ target }) => {
    const group = target.closest("fieldset[data-typed]") ?? current;
    if (group !== current) digitsSoFar = "";
    current = group;
  });
  document.addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey;
    const saves = event.target.matches("body, fieldset") || (command && event.target.form === form);
    if (event.key === "Enter" && saves && !event.repeat) return form.requestSubmit();
    if (command || event.altKey || event.repeat || event.target.matches("textarea, input:not([type])")) return;
    if (/^[-.\d]$/.test(event.key)) typeDigit(event);
  });
  // Unlike autofocus, this leaves the evidence in view on a small screen.
  const wrong = current;
  current ??= typedGroups()[0];
  focusGroup(current, { preventScroll: !wrong });
}

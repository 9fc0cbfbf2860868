// Typing scores, and hiding the dimensions whose condition is not met. Forms work without this.
const groups = [...document.querySelectorAll("fieldset[data-when]")];
const form = groups[0]?.form;
const typedGroups = () => groups.filter((group) => "typed" in group.dataset && !group.hidden);
const inputOf = (group) => group.querySelector("[type=radio]:checked") ?? group.querySelector("input");
const keysOf = (group) => [...group.querySelectorAll("[data-key]")];

// The dimension that digits go to, and those typed there that may yet become a longer number.
let current = document.querySelector("fieldset[data-typed][aria-invalid]");
let begun = "";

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
  // The last dimension keeps the focus, so that a second thought replaces the first.
  inputOf(asked[asked.indexOf(current) + 1] ?? current).focus();
  begun = "";
}

function type(event) {
  const starts = (typed) => keysOf(current).filter((input) => input.dataset.key.startsWith(typed));
  if (begun && !starts(begun + event.key).length) {
    if (keysOf(current).some((input) => input.dataset.key === begun)) moveOn();
    begun = "";
  }
  const box = current.querySelector("input:not([type])");
  if (box) {
    box.focus();
    return box.select();
  }
  event.preventDefault();
  const typed = begun + event.key;
  const matches = starts(typed);
  const choice = matches.find((input) => input.dataset.key === typed);
  if (choice) {
    choice.checked = true;
    choice.focus();
    showWhatIsAsked();
  }
  if (choice && matches.length === 1) moveOn();
  else if (matches.length) begun = typed;
}

if (form) {
  showWhatIsAsked();
  addEventListener("pageshow", showWhatIsAsked);
  form.addEventListener("input", ({ target }) => {
    // A number and "not applicable" exclude each other.
    const group = target.closest("fieldset[data-when]");
    const [box, tick] = ["input:not([type])", "[type=checkbox]"].map((kind) => group?.querySelector(kind));
    if (tick && target === box) tick.checked = false;
    if (target === tick && tick.checked) box.value = "";
    begun = "";
    showWhatIsAsked();
  });
}

if (typedGroups().length) {
  for (const hint of document.querySelectorAll("[data-with-script]")) hint.hidden = false;
  form.addEventListener("focusin", ({ target }) => {
    const group = target.closest("fieldset[data-typed]") ?? current;
    if (group !== current) begun = "";
    current = group;
  });
  document.addEventListener("keydown", (event) => {
    const command = event.ctrlKey || event.metaKey;
    if (event.key === "Enter" && command && event.target.form === form) return form.requestSubmit();
    if (command || event.altKey || event.repeat || event.target.matches("textarea, input:not([type])")) return;
    if (/^[-.\d]$/.test(event.key)) type(event);
  });
  // Unlike autofocus, this leaves the evidence in view on a small screen.
  const wrong = current;
  current ??= typedGroups()[0];
  inputOf(current).focus({ preventScroll: !wrong });
}

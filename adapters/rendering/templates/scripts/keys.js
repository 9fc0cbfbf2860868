// A digit picks a score and moves on to the next dimension. The form works without this.
document.addEventListener("keydown", (event) => {
  const form = event.target.form;
  if (!form || event.altKey) return;
  if (event.key === "Enter" && (event.ctrlKey || event.metaKey)) return form.requestSubmit();
  if (event.target.type !== "radio" || event.ctrlKey || event.metaKey) return;
  const group = event.target.closest("fieldset");
  const choice = [...group.querySelectorAll("input")].find((input) => input.dataset.key === event.key);
  if (!choice) return;
  event.preventDefault();
  choice.checked = true;
  const next = group.nextElementSibling;
  (next.querySelector(":checked") ?? next.querySelector("input") ?? form.querySelector("button")).focus();
});

// Unlike autofocus, this leaves the evidence in view on a small screen.
const wrong = document.querySelector("fieldset[aria-invalid]");
const first = wrong ?? document.querySelector("fieldset");
(first?.querySelector(":checked") ?? first?.querySelector("input"))?.focus({ preventScroll: !wrong });

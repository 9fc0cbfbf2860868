// Shows how far an upload has got, and refuses one that is too large before any of it is sent.
const picker = document.querySelector("[data-most-bytes]");
const form = picker.form;
const bar = form.querySelector("progress");
const button = form.querySelector("button");

function resetForm(message = "") {
  form.querySelector("[data-upload-error]").textContent = message;
  bar.hidden = true;
  button.disabled = false;
}

form.addEventListener("submit", (event) => {
  event.preventDefault();
  const files = [...picker.files];
  const { mostBytes, mostFiles } = picker.dataset;
  if (files.length > mostFiles) return resetForm(`Choose up to ${mostFiles} files at a time.`);
  if (files.reduce((sum, file) => sum + file.size, 0) > mostBytes) {
    return resetForm(`That is over the limit of ${mostBytes / 2 ** 20} MiB. Upload it in parts.`);
  }
  resetForm();
  const request = new XMLHttpRequest();
  request.open("POST", form.action);
  request.responseType = "document";
  request.upload.onprogress = ({ loaded, total }) => (bar.value = loaded / total);
  request.onerror = () => resetForm("The upload was cut short. Nothing was recorded. Try again.");
  request.onload = () => {
    if (request.responseURL !== form.action) return location.assign(request.responseURL);
    if (request.status === 401) return resetForm("You were signed out. Load this page again.");
    resetForm(request.response?.querySelector("main p")?.textContent || "The server refused the upload.");
  };
  bar.hidden = false;
  button.disabled = true;
  request.send(new FormData(form));
});

addEventListener("pageshow", () => resetForm());

// Puts the audit of a large crawl into the overview, once the server has run its checks.
const section = document.querySelector("#audit");
const link = section.querySelector("a");
try {
  const page = new DOMParser().parseFromString(await (await fetch(link.href)).text(), "text/html");
  section.replaceChildren(...page.querySelector("#audit").children);
} catch {
  link.textContent = "The checks could not be run. See why.";
}

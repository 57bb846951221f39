"use strict";

const MOST_FOUND = 20;

// A link to something that is folded away unfolds it.
function reveal() {
  const target = document.querySelector(":target");
  if (!target) return;
  for (let at = target; at; at = at.parentElement) {
    if (at.tagName === "DETAILS") at.open = true;
  }
  target.querySelector(":scope > .proof")?.setAttribute("open", "");
  target.scrollIntoView();
}

function search(query, list) {
  const words = query.toLowerCase().split(/\s+/).filter(Boolean);
  const has = (text) => words.every((word) => text.toLowerCase().includes(word));
  const found = words.length ? ENTRIES.filter(([title, , text]) => has(`${title} ${text}`)) : [];
  found.sort(([first], [second]) => has(second) - has(first));
  list.replaceChildren(...found.slice(0, MOST_FOUND).map(([title, address, text]) => {
    const item = document.createElement("li");
    const from = Math.max(0, text.toLowerCase().indexOf(words[0]) - 30);
    item.append(
      Object.assign(document.createElement("a"), { href: address, textContent: title }),
      Object.assign(document.createElement("small"), { textContent: text.slice(from, from + 90) }),
    );
    return item;
  }));
  if (words.length && !found.length) list.textContent = "Nothing was found.";
}

document.querySelector("nav input").addEventListener("input", (event) => {
  search(event.target.value, document.querySelector(".found"));
});

for (const slider of document.querySelectorAll("figure input")) {
  const show = () => slider.parentElement.querySelectorAll(".frame").forEach((frame, place) => {
    frame.hidden = place !== slider.valueAsNumber;
  });
  slider.addEventListener("input", show);
  addEventListener("pageshow", show);
}

// On paper nothing can be unfolded, so every proof and solution is printed open.
addEventListener("beforeprint", () => {
  const closed = [...document.querySelectorAll(".proof:not([open]), .solution:not([open])")];
  closed.forEach((details) => { details.open = true; });
  addEventListener("afterprint", () => closed.forEach((details) => { details.open = false; }), { once: true });
});

document.querySelector(".menu").open = matchMedia("(min-width: 68rem)").matches;
addEventListener("hashchange", reveal);
addEventListener("load", reveal);

// The panel: one modal dialog, filled from the page's templates.
const dialog = document.querySelector("dialog");
const panelBody = document.getElementById("panel-body");
const pageTitle = document.title;
let opener = null;

function showPanel({scenario, tool}) {
  const row = document.getElementById(`scenario=${scenario}`);
  const entry = document.getElementById(`tool=${tool}`);
  const cell = document.getElementById(`scenario=${scenario}&tool=${tool}`);
  const source = scenario && tool ? cell?.parentElement : scenario ? row : entry;
  const title = row?.querySelector("th a")?.textContent;
  if (source?.dataset.panel) {
    panelBody.replaceChildren(...piecesOf(source).map(piece => piece.cloneNode(true)));
    if (tool) fillInTool(tool, entry.dataset.quoted);
    for (const link of panelBody.querySelectorAll("[data-cells] a")) link.href = toAddress({scenario, tool: link.textContent});
  } else {
    const asked = [scenario && `the scenario ${scenario}`, tool && `the tool ${tool}`].filter(Boolean);
    panelBody.textContent = `These results have nothing for ${asked.join(" with ")}. The link may be from other results.`;
  }
  const heading = source?.dataset.panel ? title ?? tool : "Not in these results";
  dialog.querySelector("h2").textContent = heading;
  document.title = [heading, scenario && tool, pageTitle].filter(Boolean).join(" · ");
  if (!dialog.open) {
    opener = document.activeElement === document.body ? source?.querySelector("a") : document.activeElement;
    dialog.showModal();
  }
  // So that the arrow keys scroll it at once.
  panelBody.focus();
  panelBody.scrollTop = 0;
}

function fillInTool(name, quoted) {
  for (const slot of panelBody.querySelectorAll("[data-slot]")) {
    slot.textContent = slot.dataset.slot === "quoted" ? quoted : name;
  }
  for (const link of panelBody.querySelectorAll("[data-same-tool]")) {
    link.href = toAddress({...fromAddress(link.hash), tool: name});
  }
}

function hidePanel() {
  document.title = pageTitle;
  dialog.close();
  opener?.focus();
  opener = null;
}

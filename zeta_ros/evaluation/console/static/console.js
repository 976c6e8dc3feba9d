// The evaluator's buttons and keys. The logger decides; a page only asks.
import { drawCalibration, showResult, stepTitle } from "./calibration.js";
import { completeWords, drawCampaign, showPlan, taskNews } from "./campaign.js";
import * as draw from "./draw.js";
import { $, all, button, offer, trialName } from "./draw.js";
import { Link } from "./link.js";
import { REPEAT_MS, dropRepeats } from "./repeats.js";

const TAGS = ["Missed grasp", "Dropped", "Collision", "Wrong place", "No motion"];
const REASONS = ["Pressed the wrong score", "Scene was set up wrongly", "Someone interfered"];
// Each digit may be a stage's key.
const KEYS = ["enter", "r", ..."0123456789"];
const REFUSAL_MS = 12000;
// This follows every trial. The other moves are for recovery.
const RESET = "bridge/reset";
const STOP_PATIENCE_MS = 500;
const EMERGENCY = "If the arm moves, use the emergency stop.";

const state = {};
let online = false;
let replaced = false;
let refusal = "";
let refusalTimer;
let stopUnanswered = false;
// The attempt whose form is open, and the one that was corrected since the last trial ran.
let editing;
let corrected;

const link = new Link({
  onState,
  onPicture: (name, bytes) => replaced || draw.drawPicture(name, bytes),
  onLoss() {
    online = false;
    for (const name of ["first", "calibration"]) draw.drawPicture(name, []);
    refresh();
  },
});

function onState(news) {
  replaced ||= Boolean(state.session && news.session && news.session.id !== state.session.id);
  if (replaced) return refresh();
  if (!online || news.rig?.problem) refusal = "";
  Object.assign(state, news);
  if (news.qr) $("#phone img").src = news.qr;
  $("#phone").hidden = !state.qr;
  if (!state.session || !(online ||= "session" in news)) return;
  const underWay = state.trial.phase === "running" || state.rig.busy;
  if (!underWay) stopUnanswered = false;
  if (state.trial.phase === "running") corrected = null;
  if (news.session) {
    draw.drawSession(state.session);
    showPlan(state.session);
    offerScores(state.session.stages);
  }
  if (news.trial && $("#instruction").textContent !== state.trial.instruction) {
    $("#instruction").textContent = state.trial.instruction;
  }
  if (news.rig) draw.drawHealth(state.rig);
  if (news.history) draw.drawHistory(state.history, state.session, edit);
  if ("scene" in news) draw.drawScene(state.scene);
  if ("results" in news) draw.drawResults(state.results, state.session);
  draw.drawVideo($("#replay"), state.session, state.trial.replay && state.trial.attempt);
  if (news.moves) {
    const moves = Object.entries(state.moves);
    offer($("#moves"), moves.filter(([name]) => name === RESET), operate);
    offer($("#more-moves"), moves.filter(([name]) => name !== RESET), operate);
    $("#moves button:not(:has(kbd))")?.append(draw.element("kbd", {}, "R"));
  }
  if (news.history && editing) draw.drawVerdicts(entryOf(editing) ?? { cause: "", verdicts: [] });
  if (news.results || (news.history && $("#campaign").open)) showCampaign();
  if (news.calibration) drawCalibration(state.calibration, operate);
  refresh();
}

const operate = ({ currentTarget: source }) => ask(source, { do: "operate", text: source.name });

// These buttons and their places change only with the task's stages.
function offerScores(stages) {
  if ($("#scores").dataset.offer === JSON.stringify(stages)) return;
  $("#scores").dataset.offer = JSON.stringify(stages);
  $("#scores").replaceChildren();
  document.body.style.setProperty("--scores", stages.length);
  for (const { score, rule, key } of stages) {
    const give = button(() => ask(give, { do: "score", score, attempt: state.trial.attempt }), score);
    give.append(draw.element("kbd", {}, key));
    Object.assign(give.dataset, { score, key });
    $("#scores").append(Object.assign(give, { id: `score-${score === 0.5 ? "half" : score}`, title: rule }));
  }
}

// The trial may be of an earlier task, with other stages.
function offerCorrections({ part }) {
  const buttons = state.session.tasks[part].scores.map((score) => {
    const correct = button(() => amend(correct, { do: "score", score }), score);
    correct.dataset.correct = score;
    return correct;
  });
  $("#corrections").style.setProperty("--scores", buttons.length);
  $("#corrections").replaceChildren(...buttons);
}

async function ask(source, request) {
  refuse("");
  source.classList.add("pressed");
  try {
    await link.ask({ ...request, session: state.session?.id });
    return true;
  } catch (error) {
    refuse(error.message);
    return false;
  } finally {
    source.classList.remove("pressed");
  }
}

function refuse(text) {
  refusal = text;
  clearTimeout(refusalTimer);
  if (text) refusalTimer = setTimeout(refuse, REFUSAL_MS, "");
  refresh();
}

const entryOf = (attempt) => state.history.find((it) => JSON.stringify(it.attempt) === JSON.stringify(attempt));
const failure = (entry) => (entry && entry.status !== "void" && entry.score !== 1 ? entry : null);
// The footer's tags go to the trial that was dealt with last, and name it.
const latestFailure = () => failure(corrected ? entryOf(corrected) : state.history[0]);

function words() {
  if (replaced) return ["Another session", "This address now belongs to another launch."];
  if (!online) return ["Not connected", `Reconnecting. ${EMERGENCY}`];
  if (stopUnanswered) return ["Stop is unanswered", EMERGENCY];
  const { session, trial, rig } = state;
  if (trial.phase === "calibrating") {
    const { instruction } = state.calibration;
    const problem = instruction.includes(rig.problem) ? "" : `${rig.problem}\n`;
    return [stepTitle(state.calibration), problem + instruction];
  }
  if (trial.phase === "complete") return completeWords(state);
  const { number, turn, count } = trial.attempt;
  const place = session.turns > 1 ? ` · turn ${turn} of ${session.turns}` : "";
  const [last] = state.history;
  const saved = last?.status === "scored" ? `${trialName(last.attempt, session)} scored ${last.score}. ` : "";
  const before = count > 1 ? `Repeat of a void trial: ${trial.cause.replace(/[^.!?]$/, "$&.")} ` : taskNews(state) || saved;
  const setUp = session.platform === "real" ? "Set the scene as drawn, and press Start." : "Ready.";
  const step = rig.busy ? "The robot is busy. Stand clear." : rig.step === "reset" ? "Press Reset." : setUp;
  const hints = {
    waiting: rig.problem,
    ready: rig.problem || before + step,
    starting: "Starting. Stand clear.",
    running: `Running: ${trial.seconds} of at most ${session.seconds} s. A score stops it.`,
    explaining: `Did the arm hit something, or did the rig fail? Its driver cannot tell. ${trial.cause}`,
    scoring: `Give the score${trial.replay ? " from the video of the earlier launch" : ""}. ${trial.cause}`,
  };
  return [`Trial ${number} of ${session.trials}${place}`, hints[trial.phase]];
}

function refresh() {
  const live = online && !replaced;
  const phase = live ? state.trial.phase : "offline";
  const { busy, fault, label, problem, step } = live ? state.rig : {};
  // Nothing takes the place of the advice to use the emergency stop.
  const outOfTouch = !live || stopUnanswered;
  const bad = Boolean(outOfTouch || problem);
  const atRest = live && phase !== "running" && !busy;
  const [title, usualHint] = words();
  const formHint = editing && phase !== "running" && "Close the trial's form to go on.";
  const hint = (!outOfTouch && (refusal || formHint)) || usualHint;
  if (phase !== document.body.dataset.phase && ["starting", "running", "calibrating", "complete"].includes(phase)) {
    $("main").scrollTop = $("#panels").scrollTop = 0;
  }
  if (["starting", "running"].includes(phase)) showResult(false);
  document.body.dataset.phase = phase;
  document.body.dataset.step = phase === "ready" && !busy ? step : "";
  document.body.classList.toggle("offline", !live);
  $("#title").textContent = title;
  if ($("#hint").textContent !== hint) $("#hint").textContent = hint;
  $("#hint").classList.toggle("bad", bad || Boolean(refusal));
  $("#elapsed").value = live ? state.trial.seconds : 0;
  $("#health-summary").textContent = !live ? "Offline" : stopUnanswered ? "No answer" : label;
  $("#health-summary").classList.toggle("bad", bad);
  $("#reload").hidden = !replaced;
  $("#clear").hidden = !fault || phase === "calibrating";
  $("#remedies").hidden = step !== "remedies" || phase !== "ready";
  // An open form leaves only Stop, so that no key that was meant for the form acts elsewhere.
  const enable = (selector, wanted) => all(selector).forEach((each) => (each.disabled = Boolean(editing) || !wanted));
  const betweenTrials = live && phase !== "running";
  enable("#start", phase === "ready" && atRest && !fault);
  enable("[data-score]", phase === "scoring" || phase === "running");
  enable("#explanations button", phase === "explaining");
  enable("#moves button, #more-moves button, #clear", atRest);
  enable("[name^='calibration/']", betweenTrials);
  const failed = ["ready", "scoring", "complete"].includes(phase) && !editing && step !== "remedies" && latestFailure();
  $("#tagging").hidden = !failed;
  if (failed) $("#tagged").textContent = `${trialName(failed.attempt, state.session)}: what went wrong?`;
  showTags("#tags", failed);
  showTags("#editor-tags", editing && failure(entryOf(editing)));
  $("#amendments").hidden = !editing || entryOf(editing)?.status === "void";
}

function showTags(place, entry) {
  for (const each of all(`${place} button`)) {
    each.disabled = !entry;
    each.ariaPressed = Boolean(entry) && entry.tag === each.textContent;
  }
}

// No entry closes the form.
function edit(entry) {
  editing = entry?.attempt;
  $("#editor").hidden = !entry;
  draw.drawVideo($("#editor-video"), state.session, editing);
  refresh();
  // Also on closing, or the robot's moves would come to lie where the form's buttons were.
  $("main").scrollTop = $("#stage").scrollTop = 0;
  if (!entry) return document.activeElement.blur();
  $("#editor-title").textContent = trialName(editing, state.session);
  $("#reason").value = "";
  offerCorrections(editing);
  draw.drawVerdicts(entry);
}

async function amend(source, request) {
  const attempt = editing;
  if (!(await ask(source, { ...request, attempt, text: $("#reason").value }))) return;
  corrected = attempt;
  edit(null);
}

// A tap on the tag that a trial has takes it away.
function offerTags(place, entry) {
  const tag = ({ currentTarget: source }) => {
    const { attempt, tag: before } = entry();
    ask(source, { do: "tag", attempt, text: before === source.textContent ? "" : source.textContent });
  };
  $(place).append(...TAGS.map((label) => button(tag, label)));
}

async function stop() {
  const doubt = setTimeout(() => {
    stopUnanswered = true;
    refresh();
  }, STOP_PATIENCE_MS);
  stopUnanswered = !(await ask($("#stop"), { do: "stop" }));
  clearTimeout(doubt);
  refresh();
}

const showCampaign = () =>
  link.ask({ do: "campaign", session: state.session?.id }).then(drawCampaign, (error) => {
    $("#campaign-next").textContent = error.message;
  });

$("#stop").onpointerdown = stop;
// A click without a pointer comes from a keyboard or a screen reader.
$("#stop").onclick = (event) => event.detail || stop();
$("#start").onclick = () => ask($("#start"), { do: "start", attempt: state.trial.attempt });
$("#clear").onclick = () => ask($("#clear"), { do: "operate", text: "clear" });
// The new page would not know a second press for what it is.
$("#reload").onclick = () => setTimeout(() => location.reload(), REPEAT_MS);
$("#void").onclick = () => amend($("#void"), { do: "void" });
$("#close").onclick = () => edit(null);
$("#open-calibration").onclick = () => {
  edit(null);
  showResult(true);
};
$("#close-calibration").onclick = () => showResult(false);
$("#editor").onsubmit = (event) => event.preventDefault();
$("#campaign").ontoggle = () => $("#campaign").open && showCampaign();
$("#picture-overview").onload = ({ target }) =>
  $("#overview").style.setProperty("--aspect", target.naturalWidth / target.naturalHeight);
$("#blend input").oninput = ({ target }) => ($("#picture-first").style.opacity = target.value / 100);
offerTags("#tags", latestFailure);
offerTags("#editor-tags", () => entryOf(editing));
$("#reasons").append(...REASONS.map((text) => button(() => ($("#reason").value = text), text)));
for (const each of all("#explanations button")) {
  each.onclick = () => ask(each, { do: each.id, attempt: state.trial.attempt });
}

dropRepeats(KEYS);
// Enter belongs to a control that the keyboard has reached, so a tapped one gives up the focus.
addEventListener("click", ({ detail, target }) => {
  if (detail && target !== $("#reason")) document.activeElement.blur();
});
addEventListener("keydown", (event) => {
  const typing = event.target === $("#reason") && !state.rig?.busy && state.trial?.phase !== "running";
  if (event.key === "Escape" || (event.key === " " && !typing)) {
    event.preventDefault();
    if (!event.repeat) stop();
  } else if (!(event.repeat || event.ctrlKey || event.altKey || event.metaKey)) {
    if (event.key === "Enter" && event.target === document.body) $("#start").click();
    if (event.key.toLowerCase() === "r") $("#moves button")?.click();
    all("[data-score]").find((each) => each.dataset.key === event.key)?.click();
  }
});
refresh();

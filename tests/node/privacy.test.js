// A report is made to be sent, so it holds no id and no label that few episodes share.
import init, { compare, evaluate, fitModel, readLog, report, splitLog } from "beliefcover";
import { expect, test } from "vitest";
import { csv, repeat } from "../../benches/lib/calibration/logs.mjs";
import { seeded } from "../../benches/lib/calibration/random.mjs";

await init();

/** Whatever is private holds "secret", or is a number that begins 7391. */
const PRIVATE = /secret|7391\d|7,391|73,91/i;

function visits(changes = () => ({})) {
  const random = seeded(1);
  const visit = (patient, step) => ({
    patient: `Secret-${patient}`,
    step,
    obs: patient % 40 === 0 && step === 1 ? `secret ${patient} fell` : ["well", "ill"][random.flip(0.5)],
    note:
      patient % 30 === 0 ? `"secrets${patient}: needs 5"" pad, <b>"` : ["seen", "phoned"][random.flip(0.5)],
    postcode: `0739${100 + patient}`,
    action: ["wait", "call"][random.flip(0.5)],
    reward: random.flip(0.4),
    action_prob: 0.5,
    ...changes(patient, step),
  });
  return csv(repeat(120, (patient) => repeat(3, (step) => visit(patient, step))));
}

const always = (action) => ({ kind: "rules", otherwise: { [action]: 1 } });
const rule = (when) => ({ ...always("wait"), rules: [{ when, probabilities: { call: 1 } }] });
const table = (seen) => ({
  ...rule(),
  kind: "table",
  rules: [{ window: [seen], probabilities: { call: 1 } }],
});
const covariates = { columns: { covariates: ["note", "postcode"] } };
const once = (changes) => visits((patient, step) => (patient === 7 && step === 1 ? changes : {}));

test.each([
  ["the heaviest episode", visits(), {}, always("call")],
  ["ids that are numbers", visits((patient) => ({ patient: 739_100 + patient })), {}, always("call")],
  ["rare categories", visits(), covariates, rule({ note: { is: "unheard of" } })],
  ["a rule on a rare category", visits(), covariates, rule({ note: { is: 'secrets60: needs 5" pad, <b>' } })],
  [
    "a rule on a rare code",
    visits(),
    { columns: { categorical: ["postcode"] } },
    rule({ postcode: { is: "0739107" } }),
  ],
  ["a table that matches no row", visits(), { columns: { observation: "note" } }, table("unheard of")],
  ["a table on a rare observation", visits(), {}, table("secret 40 fell")],
  ["several observed columns", visits(), { columns: { observation: ["obs", "note"] } }, always("call")],
  ["an episode that was left out", once({ reward: "secret" }), { dropInvalid: true }, always("call")],
  ["a rare action", once({ action: "a secret visit" }), {}, always("visit")],
])("a report withholds what is private in %s", (_, file, options, target) => {
  const whole = readLog(file, options);
  for (const log of [whole, splitLog(whole, { share: 0.95 }).heldOut]) {
    const requests = [{ target }, { targets: { mine: target, usual: always("wait") } }, {}];
    for (const request of requests.map((asked) => ({ ...asked, discount: 1 }))) {
      const result = (request.target ? evaluate : compare)(log, request);
      const { html, summary } = report(log, { request, result, file: "visits.csv", options });
      expect(html + summary).not.toMatch(PRIVATE);
      expect(html).toContain("&quot;call&quot;");
    }
  }
});

test("a rare label in a rule is withheld from a part that lacks it, and in another letter case", () => {
  const whole = readLog(once({ note: "Secret remark" }), covariates);
  const { training, heldOut } = splitLog(whole);
  const request = { target: rule({ note: { oneOf: ["seen", "secret remark"] } }), discount: 1 };
  for (const log of [whole, training, heldOut]) {
    const { html, summary } = report(log, { request, result: evaluate(log, request), file: "visits.csv" });
    expect(html + summary).not.toMatch(PRIVATE);
    expect(html).toContain("&quot;seen&quot;");
  }
});

test("a fitted model's labels are withheld, and its study is given only if it has no rare one", () => {
  for (const [file, hasStudy] of [
    [visits(), false],
    [visits((_, step) => ({ obs: `day ${step}` })), true],
  ]) {
    const log = readLog(file);
    const request = { target: always("call"), discount: 1, model: fitModel(log, { states: 2 }) };
    const { html } = report(log, { request, result: evaluate(log, request), file: "visits.csv" });
    expect(html).not.toMatch(PRIVATE);
    expect(html.includes("&quot;call&quot;: &quot;evaluate&quot;")).toBe(hasStudy);
  }
});

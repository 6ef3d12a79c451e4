// Routines as one participant in OpenBot's provider lifecycle, which is the only place that has its keys.
import { resolve } from "node:path";
import { Compiler } from "../../compiler/compiler.js";
import { formatReport } from "../../compiler/diagnostics/format.js";
import { writeManifest } from "../../compiler/emit/write.js";
import type { RoutinesOptions } from "../../compiler/settings.js";
import { RoutineError } from "../../runtime/base/errors.js";
import { plural, printable } from "../../runtime/base/text.js";
import { applyPlan, type Plan, type PlanOptions, planRoutines } from "../../runtime/deploy/plan.js";
import { gitRevision } from "../../runtime/deploy/revision.js";
import { withHint } from "../output/diagnostics.js";
import { actionLine, failureLines, isQuiet, planSummary } from "../output/plan.js";
import { ownBinName } from "../output/terminal.js";
import { compileOrThrow } from "./compile.js";

export interface ParticipantOptions extends RoutinesOptions, Omit<PlanOptions, "variables"> {}

/** The part of OpenBot's context that is used. */
export interface LifecycleContext {
  repositoryRoot: string;
  /** Holds the `TILDE_…` variables. */
  environment: Readonly<Record<string, string | undefined>>;
  dryRun?: boolean | undefined;
  devMode?: boolean | undefined;
}

export interface Participant {
  id: string;
  provider: {
    buildable: {
      check(context: LifecycleContext): Promise<void>;
      build(context: LifecycleContext): Promise<{ outputs: Record<string, string> }>;
    };
    deployable: {
      plan(context: LifecycleContext): Promise<{ summary: string; steps?: string[] }>;
      deploy(context: LifecycleContext): Promise<void>;
    };
  };
}

/** List it after the participant `agent-service`, so that the agent is registered before its routines. */
export function routinesParticipant(options: ParticipantOptions = {}): Participant {
  const { prune, resume, adopt, allowEmpty, allowOlder, revision, now, tilde, timing, signal, ...settings } = options;
  const deploying = { prune, resume, adopt, allowEmpty, allowOlder, now, tilde, timing, signal };
  // One for each root, so that the four steps read each file once.
  const compilers = new Map<string, Compiler>();
  const compile = ({ repositoryRoot }: LifecycleContext): ReturnType<typeof compileOrThrow> => {
    const compiler =
      compilers.get(repositoryRoot) ??
      new Compiler({ ...settings, root: resolve(repositoryRoot, settings.root ?? ".") });
    compilers.set(repositoryRoot, compiler);
    return compileOrThrow(compiler);
  };

  /** Undefined if Tilde has no such agent and `mayLackAgent`. */
  const planFor = async (context: LifecycleContext, mayLackAgent: boolean): Promise<Plan | undefined> => {
    const { manifest, settings } = await compile(context);
    const from = revision ?? (await gitRevision(settings.root));
    return planRoutines(manifest, { ...deploying, revision: from, variables: context.environment }).catch((error) => {
      if (mayLackAgent && error instanceof RoutineError && error.code === "agent-unknown") return undefined;
      throw error;
    });
  };

  return {
    id: "routines",
    provider: {
      buildable: {
        check: withHints(async (context) => {
          for (const report of (await compile(context)).reports)
            console.warn(formatReport(withHint(report, ownBinName)));
        }),
        build: withHints(async (context) => {
          const { manifest, settings } = await compile(context);
          if (settings.outFile) await writeManifest(manifest, settings.outFile);
          return { outputs: { "routines.digest": manifest.digest } };
        }),
      },
      deployable: {
        plan: withHints(async (context) => {
          if (context.devMode) return { summary: "Routines are not deployed in development." };
          // Every plan runs before any deploy, so the first one finds no agent.
          const plan = await planFor(context, true);
          if (plan)
            return {
              summary: summaryOf(plan),
              steps: plan.actions.filter((action) => !isQuiet(action)).map(actionLine),
            };
          const { routines } = (await compile(context)).manifest;
          const summary = `Create ${plural(routines.length, "routine")}, once the agent is registered.`;
          return { summary, steps: routines.map(({ slug }) => `create ${printable(slug)}`) };
        }),
        deploy: withHints(async (context) => {
          const plan = context.devMode ? undefined : await planFor(context, Boolean(context.dryRun));
          if (plan?.refusal) throw plan.refusal;
          const actions = plan && (context.dryRun ? plan : await applyPlan(plan, { signal })).actions;
          const failed = actions?.filter(({ error }) => error) ?? [];
          if (failed.length > 0)
            throw new RoutineError(
              "deploy-failed",
              [`${plural(failed.length, "routine")} failed.`, ...failureLines(failed)].join("\n"),
            );
        }),
      },
    },
  };
}

function summaryOf({ actions, refusal }: Plan): string {
  return refusal
    ? `The routines' deploy will be refused. ${forOpenBot(refusal)}`
    : `Routines: ${planSummary(actions)}.`;
}

/** OpenBot prints only an error's message, and has no flags of ours. */
function withHints<Result>(
  step: (context: LifecycleContext) => Promise<Result>,
): (context: LifecycleContext) => Promise<Result> {
  return (context) =>
    step(context).catch((error) => {
      throw error instanceof RoutineError ? new RoutineError(error.code, forOpenBot(error)) : error;
    });
}

function forOpenBot({ message, hint }: RoutineError): string {
  const text = ownBinName(hint ? `${message} ${hint}` : message);
  const hasFlag = /\s--[a-z]/.test(text);
  return hasFlag
    ? `${text}\nIn routinesParticipant(), a flag is the option of that name, as in { allowOlder: true }.`
    : text;
}

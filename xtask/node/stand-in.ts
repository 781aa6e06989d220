// Runs the real extension and addon under a stand-in for Pi, to time its handlers and to feed it odd events.

import { mkdtempSync, readFileSync } from "node:fs";
import { registerHooks } from "node:module";
import { tmpdir } from "node:os";
import { join } from "node:path";
import type { ExtensionAPI } from "@earendil-works/pi-coding-agent";

export type PiEvent = { type: string } & Record<string, unknown>;
type Handler = (event: unknown, ctx: unknown) => unknown;

export const PROJECT = "/home/dev/shop";
const PI = `export const CONFIG_DIR_NAME = ".pi"; export const getAgentDir = () => process.env.PI_CODING_AGENT_DIR;`;

registerHooks({
  resolve: (name, context, next) =>
    next(name === "@earendil-works/pi-coding-agent" ? `data:text/javascript,${PI}` : name, context),
});
const { default: extension } = await import("../../tooltime-pi/tooltime.ts");

/** One task, as the real Pi gave it. */
export function recordedEvents(version: "oldest" | "newest"): PiEvent[] {
  const lines = readFileSync(new URL(`../../fixtures/pi-events/${version}.jsonl`, import.meta.url), "utf8");
  return lines.trim().split("\n").map((line) => JSON.parse(line) as PiEvent);
}

/** The events of one call. */
export function call(toolName: string, input: unknown, text: unknown, isError = false): PiEvent[] {
  const toolCallId = "call";
  return [
    { type: "tool_execution_start", toolCallId, toolName, args: input },
    { type: "tool_result", toolCallId, input },
    { type: "tool_execution_end", toolCallId, isError, result: { content: [{ type: "text", text }] } },
  ];
}

export function newAgentDir(): string {
  return mkdtempSync(join(tmpdir(), "agent-"));
}

export class StandIn {
  readonly #handlers = new Map<string, Handler>();
  #shown = "";
  readonly #ctx = {
    cwd: PROJECT,
    hasUI: true,
    ui: { notify: (text: string) => (this.#shown = text), setStatus: () => {} },
    isProjectTrusted: () => true,
    waitForIdle: async () => {},
    sessionManager: { getSessionId: () => "session", getBranch: () => [] },
  };

  constructor(agentDir: string) {
    process.env["PI_CODING_AGENT_DIR"] = agentDir;
    const pi = {
      on: (type: string, handler: Handler) => this.#handlers.set(type, handler),
      registerCommand: (name: string, { handler }: { handler: Handler }) => this.#handlers.set(name, handler),
      appendEntry: () => {},
    };
    extension(pi as unknown as ExtensionAPI);
    this.emit({ type: "session_start" });
  }

  emit(event: PiEvent): unknown {
    return this.#handlers.get(event.type)?.(event, this.#ctx);
  }

  play(events: PiEvent[]): void {
    for (const event of events) this.emit(event);
  }

  task(events: PiEvent[]): void {
    this.play([{ type: "agent_start" }, ...events, { type: "agent_settled" }]);
  }

  async command(args: string): Promise<string> {
    await this.#handlers.get("tooltime")?.(args, this.#ctx);
    return this.#shown;
  }

  async shutdown(): Promise<void> {
    await this.emit({ type: "session_shutdown", reason: "quit" });
  }
}

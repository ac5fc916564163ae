// `runewheel dap` behind the client that VS Code's own debug adapters are tested with.

import { DebugClient } from "@vscode/debugadapter-testsupport";

import { env, read, scratch } from "./common.js";

/** A debug adapter that has been initialised, and is hung up on with the test. */
export async function debugging(test, program = "runewheel") {
  const client = new DebugClient(program, "dap", "runewheel", { cwd: scratch, env });
  client.defaultTimeout = 60_000;
  await client.start();
  test.after(() => client.stop());
  const capabilities = (await client.initializeRequest()).body;
  const output = [];
  client.on("output", ({ body }) => output.push(body.output.trimEnd()));
  let frames = [];
  let arrive;
  for (const name of ["stopped", "exited"]) client.on(name, (event) => arrive?.(event));

  /** Where the game stops after a request, with the line's `code`. If the game ends instead, that is its exit code. */
  async function until(request) {
    const [{ body }] = await Promise.all([new Promise((resolve) => (arrive = resolve)), request()]);
    if (!body.reason) return body;
    frames = (await client.stackTraceRequest({ threadId: 1 })).body.stackFrames;
    const code = frames[0].source && read(frames[0].source.path, "utf8").split("\n")[frames[0].line - 1].trim();
    return { ...body, ...frames[0], code, calls: frames.map((it) => it.name) };
  }

  /** The reference of a scope of the innermost call, or of a variable that some names lead to from there. */
  async function find(scope, ...names) {
    let found = (await client.scopesRequest({ frameId: frames[0].id })).body.scopes.find((it) => it.name === scope);
    for (const name of names)
      found = (await client.variablesRequest(found)).body.variables.find((it) => it.name === name);
    return found.variablesReference;
  }

  return {
    client,
    capabilities,
    output,
    /** Launches a game, and sets breakpoints before it runs. */
    async start(launch, configure) {
      await client.launchRequest(launch);
      await configure?.();
      return until(() => client.configurationDoneRequest());
    },
    go: (command) => until(() => client.send(command, { threadId: 1 })),
    /** Sets a file's breakpoints. Each is a piece of its line's code, or that and a condition. */
    async breakAt(file, ...wanted) {
      const lines = read(file, "utf8").split("\n");
      const breakpoints = wanted
        .map((it) => [it].flat())
        .map(([code, condition]) => ({ line: 1 + lines.findIndex((it) => it.includes(code)), condition }));
      return (await client.setBreakpointsRequest({ source: { path: `${scratch}/${file}` }, breakpoints })).body
        .breakpoints;
    },
    async variables(...path) {
      const { variables } = (await client.variablesRequest({ variablesReference: await find(...path) })).body;
      return Object.fromEntries(variables.map((it) => [it.name, it.value]));
    },
    evaluate: async (expression, call = 0) =>
      (await client.evaluateRequest({ expression, frameId: frames[call].id })).body.result,
    async watch(...path) {
      const variablesReference = await find(...path.slice(0, -1));
      const { dataId } = (await client.dataBreakpointInfoRequest({ variablesReference, name: path.at(-1) })).body;
      await client.setDataBreakpointsRequest({ breakpoints: [{ dataId }] });
    },
  };
}

// Starts Runewheel's language server, and tells VS Code how to start its debug adapter.

import * as vscode from "vscode";
import { LanguageClient } from "vscode-languageclient/node";

/** @type {LanguageClient | undefined} */
let client;

const settings = () => vscode.workspace.getConfiguration("runewheel");

/**
 * The program that serves the editor, which is `runewheel` or a game in Rust.
 * @param {"lsp" | "dap"} server
 * @param {vscode.WorkspaceFolder | undefined} folder
 */
function executable(server, folder = vscode.workspace.workspaceFolders?.[0]) {
  const [command, ...args] = settings().get("command", ["runewheel"]);
  return { command, args: [...args, server], options: { cwd: folder?.uri.fsPath } };
}

async function restart() {
  await deactivate();
  client = new LanguageClient("runewheel", "Runewheel", executable("lsp", undefined), {
    documentSelector: [
      { scheme: "file", language: "spell" },
      { scheme: "file", pattern: "**/breeds/**/*.toml" },
      { scheme: "file", pattern: "**/{game,mod}.toml" },
    ],
    initializationOptions: { game: settings().get("game") },
    synchronize: {
      fileEvents: vscode.workspace.createFileSystemWatcher(
        "**/{breeds,data,fonts,maps,scripts,sounds,sprites,tests,text}/**",
      ),
    },
  });
  await client.start().catch(() => {
    const message = "Runewheel did not start. Put runewheel on the PATH, or set Runewheel: Command.";
    void vscode.window
      .showErrorMessage(message, "Open Settings")
      .then((chosen) => chosen && vscode.commands.executeCommand("workbench.action.openSettings", "runewheel.command"));
  });
}

/**
 * The folder of the game that a file is in or, failing that, the workspace's.
 * @param {vscode.Uri | undefined} file
 */
async function gameAround(file) {
  for (let inner = file; inner && inner.path !== "/"; inner = vscode.Uri.joinPath(inner, "..")) {
    const manifest = vscode.workspace.fs.stat(vscode.Uri.joinPath(inner, "../game.toml"));
    if (await manifest.then(Boolean, () => false)) return vscode.Uri.joinPath(inner, "..").fsPath;
  }
  return "${workspaceFolder}";
}

/** @param {vscode.Uri | undefined} file */
const launchOf = async (file) => ({ type: "runewheel", request: "launch", name: "Play", game: await gameAround(file) });

/** @param {vscode.Uri | undefined} replay */
async function debugReplay(replay) {
  replay ??= (await vscode.window.showOpenDialog({ filters: { Replays: ["replay"] } }))?.[0];
  if (!replay) return;
  const launch = { ...(await launchOf(replay)), name: "Replay", replay: replay.fsPath, headless: true };
  await vscode.debug.startDebugging(vscode.workspace.workspaceFolders?.[0], launch);
}

/** @param {vscode.ExtensionContext} context */
export async function activate(context) {
  context.subscriptions.push(
    vscode.commands.registerCommand("runewheel.restart", restart),
    vscode.commands.registerCommand("runewheel.debugReplay", debugReplay),
    vscode.workspace.onDidChangeConfiguration((change) => change.affectsConfiguration("runewheel") && restart()),
    vscode.debug.registerDebugAdapterDescriptorFactory("runewheel", {
      createDebugAdapterDescriptor({ workspaceFolder }) {
        const { command, args, options } = executable("dap", workspaceFolder);
        return new vscode.DebugAdapterExecutable(command, args, options);
      },
    }),
    vscode.debug.registerDebugConfigurationProvider("runewheel", {
      // With no launch.json, F5 plays the game that the open file is in.
      resolveDebugConfiguration: (_, given) =>
        given.type ? given : launchOf(vscode.window.activeTextEditor?.document.uri),
    }),
  );
  await restart();
}

export async function deactivate() {
  if (client?.isRunning()) await client.stop();
}

// Prints the innermost scope of each character of a file, by VS Code's own TextMate engine.
// Usage: node textmate.js NODE_MODULES GRAMMAR FILE
const { readFileSync } = require("fs");

const [modules, grammarPath, file] = process.argv.slice(2);
const textmate = require(`${modules}/vscode-textmate`);
const oniguruma = require(`${modules}/vscode-oniguruma`);

const registry = new textmate.Registry({
  onigLib: oniguruma.loadWASM(readFileSync(`${modules}/vscode-oniguruma/release/onig.wasm`)).then(() => oniguruma),
  loadGrammar: async () => textmate.parseRawGrammar(readFileSync(grammarPath, "utf8"), grammarPath),
});

registry.loadGrammar("source.prob").then((grammar) => {
  let state = textmate.INITIAL;
  const scopesOf = (line) => {
    const { tokens, ruleStack } = grammar.tokenizeLine(line, state);
    state = ruleStack;
    return tokens.flatMap((token) => [...line.slice(token.startIndex, token.endIndex)].map(() => token.scopes.at(-1)));
  };
  console.log(JSON.stringify(readFileSync(file, "utf8").trimEnd().split("\n").map(scopesOf)));
});

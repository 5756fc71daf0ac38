// Turns the `// => value` comments of an example into assertions.
const { pathToFileURL } = require('node:url');
const ts = require('typescript');

const CLAIM = /^\s*\/\/ =>(.*(?:\n *\/\/(?! =>).*)*)/;
const TRUNCATED_NUMBER = /(?<![\w.])(-?\d+\.\d+)\.\.\./g;

const parses = (expression) =>
  ts.createSourceFile('claim.js', `(${expression}\n)`, ts.ScriptTarget.Latest).parseDiagnostics.length === 0;

/** The shortest run of comment lines that is an expression, since prose may follow it. */
function expressionIn(comment) {
  const lines = comment.replaceAll(TRUNCATED_NUMBER, "claims.digits('$1')").split(/\n *\/\//);
  const expression = lines.map((_, last) => lines.slice(0, last + 1).join('\n')).find(parses);
  if (expression === undefined) throw new Error(`What follows "// =>" is not an expression:${comment}`);
  return expression;
}

function assertionFor(statement, comment) {
  const code = /^ throws (\w+)/.exec(comment)?.[1];
  if (code) return `claims.throws(() => { ${statement.getText()} }, { code: '${code}' });`;
  const equal = (actual) => `claims.equal(${actual.getText()}, ${expressionIn(comment)}\n);`;
  if (ts.isVariableStatement(statement)) {
    return statement.getText() + equal(statement.declarationList.declarations[0].name);
  }
  const { expression } = statement;
  const isLog = ts.isCallExpression(expression) && expression.expression.getText() === 'console.log';
  return equal(isLog ? expression.arguments[0] : expression);
}

/** The example as a module that fails unless each of its claims is reached and true. */
function withAssertions(code) {
  let checked = '';
  let copied = 0;
  let count = 0;
  const visit = (node) => {
    const canClaim = ts.isExpressionStatement(node) || ts.isVariableStatement(node);
    const comment = canClaim && CLAIM.exec(code.slice(node.end))?.[1];
    if (!comment) return ts.forEachChild(node, visit);
    checked += `${code.slice(copied, node.getStart())}${assertionFor(node, comment)} claims.reached(${count++});`;
    copied = node.end;
  };
  visit(ts.createSourceFile('example.js', code, ts.ScriptTarget.Latest, true));
  if (count !== code.split('// =>').length - 1) throw new Error('A "// =>" comment follows no statement.');
  const runtime = JSON.stringify(pathToFileURL(require.resolve('./claims-runtime.mjs')));
  return `import * as claims from ${runtime}; claims.expect(${count}); ${checked}${code.slice(copied)}`;
}

module.exports = { withAssertions };

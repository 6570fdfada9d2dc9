// Between what people see and type, and the text of screens and commands. The server has the last word.

const TOKEN = /\\([\\()#@n])|([#@]\d+)(?:\\(?=\d))?/g;

// A screen as a list of strings and of {pointer: "#1"}, with its escapes undone.
export function pieces(text) {
  const found = [];
  let end = 0;
  for (const { 0: whole, 1: escaped, 2: pointer, index } of text.matchAll(TOKEN)) {
    found.push(text.slice(end, index), pointer ? { pointer } : escaped === "n" ? "\n" : escaped);
    end = index + whole.length;
  }
  return [...found, text.slice(end)];
}

// What was typed in a box, as one line of a command. A bracket without a partner stands for itself.
export function message(typed) {
  const tokens = typed.trim().match(/\\[()#@]|[^]/gu) ?? [];
  const opened = [];
  tokens.forEach((token, index) => {
    if (token === "(") opened.push(index);
    else if (token === ")" && opened.pop() === undefined) tokens[index] = "\\)";
    else if (token === "\\") tokens[index] = "\\\\";
    else if (token === "\n") tokens[index] = "\\n";
  });
  for (const index of opened) tokens[index] = "\\(";
  return tokens.join("");
}

export function looksLikeCommand(typed) {
  return /^\s*(view\s*#\d|(ask|reply|return)[\s#@$(]|reflect\s*$)/i.test(typed);
}

// Splits "Line 2, column 5: there is no #9." into its place and its reason.
export function placeOf(mistake) {
  const [where, line = 1, column = 1] = mistake.match(/^(?:Line (\d+)(?:, )?)?(?:column (\d+))?: /i) ?? [""];
  const reason = mistake.slice(where.length);
  return { line: Number(line), column: Number(column), reason: reason[0].toUpperCase() + reason.slice(1) };
}

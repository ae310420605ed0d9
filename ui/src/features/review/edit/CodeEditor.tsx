import { defaultKeymap, history, historyKeymap, indentLess, indentMore } from "@codemirror/commands";
import { indentUnit } from "@codemirror/language";
import { EditorState, StateEffect, StateField, type Range } from "@codemirror/state";
import {
  Decoration,
  EditorView,
  highlightSpecialChars,
  keymap,
  lineNumbers,
  type DecorationSet,
} from "@codemirror/view";
import { useEffectEvent, useLayoutEffect, useRef, type ReactElement } from "react";
import { highlight } from "../../../shared/highlight";
import colours from "../../../shared/highlight/TokenLine.module.css";
import type { Edit } from "./drafts";

interface Props {
  edit: Edit;
  onSave: () => void;
  onEscape: () => void;
}

const setColours = StateEffect.define<DecorationSet>();

/** The same colours as the lines around it have. */
const colouring = StateField.define<DecorationSet>({
  create: () => Decoration.none,
  update: (marks, { effects, changes }) => effects.find((effect) => effect.is(setColours))?.value ?? marks.map(changes),
  provide: (field) => EditorView.decorations.from(field),
});

const theme = EditorView.theme({
  "&.cm-focused": { outline: "none" },
  ".cm-scroller": { font: "var(--font-code)" },
  ".cm-content": { padding: "0", caretColor: "var(--text) !important" },
  ".cm-line": { padding: "0 4px 0 0" },
  ".cm-gutters": { border: "0 !important", background: "none !important", color: "var(--dim) !important" },
  ".cm-lineNumbers .cm-gutterElement": { width: "var(--gutter, 72px)", padding: "0 24px 0 0", fontSize: "11.5px" },
});

async function colour(view: EditorView, path: string): Promise<void> {
  const { doc } = view.state;
  const lines = await highlight(doc.toString(), path);
  if (!lines || view.state.doc !== doc) return;
  const marks: Range<Decoration>[] = [];
  lines.forEach((tokens, index) => {
    let at = doc.line(index + 1).from;
    for (const { text, kind } of tokens) {
      if (kind && text) marks.push(Decoration.mark({ class: colours[kind] }).range(at, at + text.length));
      at += text.length;
    }
  });
  view.dispatch({ effects: setColours.of(Decoration.set(marks)) });
}

/** CodeMirror, which is loaded only when somebody edits. */
export default function CodeEditor({ edit, onSave, onEscape }: Props): ReactElement {
  const parent = useRef<HTMLDivElement>(null);
  const editor = useRef<EditorView>(undefined);
  const latest = useEffectEvent(() => ({ edit, onSave, onEscape }));

  useLayoutEffect(() => {
    const { path, text } = latest().edit;
    const run = (action: "onSave" | "onEscape") => () => (latest()[action](), true);
    const unit = /^\t/m.test(text) ? "\t" : /^(?: {4})* {2}\S/m.test(text) ? "  " : "    ";
    const indent = (view: EditorView): boolean =>
      view.state.selection.main.empty ? (view.dispatch(view.state.replaceSelection(unit)), true) : indentMore(view);
    const extensions = [
      keymap.of([
        { key: "Mod-Enter", run: run("onSave") },
        { key: "Mod-s", run: run("onSave") },
        { key: "Escape", run: run("onEscape") },
        { key: "Tab", run: indent, shift: indentLess },
        ...defaultKeymap,
        ...historyKeymap,
      ]),
      indentUnit.of(unit),
      // A lone CR is part of its line, and must stay so.
      EditorState.lineSeparator.of("\n"),
      EditorView.clipboardInputFilter.of((pasted) => pasted.replaceAll("\r\n", "\n")),
      EditorView.lineWrapping,
      EditorView.contentAttributes.of({ "aria-label": "Lines to edit" }),
      EditorView.updateListener.of(({ docChanged, state, view }) => {
        if (!docChanged) return;
        latest().edit.text = state.doc.toString();
        void colour(view, path);
      }),
      lineNumbers({ formatNumber: (line) => String(line + latest().edit.span[0]) }),
      highlightSpecialChars(),
      history(),
      colouring,
      theme,
    ];
    const view = (editor.current = new EditorView({ doc: text, extensions, parent: parent.current ?? undefined }));
    void colour(view, path);
    return () => view.destroy();
  }, []);

  useLayoutEffect(() => {
    const [view, { caret }] = [editor.current, edit];
    if (!view || caret === null) return;
    edit.caret = null;
    const { doc, selection } = view.state;
    const line = caret < 0 ? undefined : doc.line(Math.min(caret + 1, doc.lines));
    const anchor = line ? line.from + line.text.length - line.text.trimStart().length : selection.main.head;
    view.focus();
    view.dispatch({ selection: { anchor }, effects: EditorView.scrollIntoView(anchor, { yMargin: 80 }) });
  }, [edit]);

  return <div ref={parent} />;
}

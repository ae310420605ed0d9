use super::convergence::Dice;
use super::*;

fn code(id: &str, source: &str, printed: Option<&str>) -> Value {
    let outputs = Vec::from_iter(
        printed.map(|text| json!({ "output_type": "stream", "name": "stdout", "text": [text] })),
    );
    json!({ "cell_type": "code", "id": id, "execution_count": printed.map(|_| 1), "metadata": {}, "outputs": outputs,
        "source": source.split_inclusive('\n').collect::<Vec<_>>() })
}

fn notebook(cells: &[Value]) -> String {
    format!("{:#}\n", json!({ "cells": cells, "metadata": {}, "nbformat": 4, "nbformat_minor": 5 }))
}

fn places(old: &[Value], new: &[Value]) -> Vec<String> {
    differences("a.ipynb", [&notebook(old), &notebook(new)])
        .into_iter()
        .map(|it| it.place)
        .collect()
}

fn warned(old: &[Value], new: &[Value]) -> Vec<WarningCode> {
    let found =
        inspect_in_process(b"a.ipynb", [notebook(old).as_bytes(), notebook(new).as_bytes()]);
    found.warnings.iter().map(|it| it.code).collect()
}

#[test]
fn cells_are_paired_by_id_and_then_by_likeness() {
    let old = [code("a", "x = 1", None), code("b", "total = price * count\nprint(total)", None)];
    let new = [
        code("n", "import os", None),
        code("a", "quite other", None),
        code("z", "total = price * count\nprint(total, 2)", None),
    ];
    assert_eq!(places(&old, &new)[..3], ["cell 1", "cell 2, source", "cell 3, source"]);
}

#[test]
fn outputs_that_went_or_are_older_than_their_code_are_warned_of() {
    let ran = [code("a", "print(1)", Some("1\n"))];
    assert_eq!(warned(&ran, &[code("a", "print(1)", None)]), [WarningCode::OutputsDropped]);
    assert_eq!(warned(&ran, &[code("a", "print(2)", Some("1\n"))]), [WarningCode::OutputsStale]);
    assert_eq!(warned(&ran, &[code("a", "print(2)", Some("2\n"))]), []);
}

#[test]
fn an_output_reaches_the_window_with_nothing_that_runs_or_loads() {
    let html = "<table onclick=x()><td>1</table><script>x()</script><iframe src=//h></iframe><style>@import '//h'</style>";
    let mut cell = code("a", "", None);
    cell["outputs"] = json!([{ "output_type": "display_data", "data": { "text/html": html, "application/javascript": "x()" } }]);
    let shown = printed_with(
        "a.ipynb",
        notebook(&[cell]),
        &PreviewOptions { for_window: true, ..Default::default() },
    );
    let output = &shown["cells"][0]["outputs"][0];
    assert!(output["html"].as_str().unwrap().contains("<td>1</td>"), "{output}");
    assert!(!["x()", "//h"].iter().any(|it| output.to_string().contains(it)), "{output}");
}

fn any_cell(dice: &mut Dice) -> Value {
    let source = (0..=dice.below(3))
        .map(|_| dice.pick(&["a = 1\n", "b = \"é\"\n", "plot(a, b)\n", "# Note\n"]))
        .collect::<String>();
    let id = format!("c{}", dice.below(1 << 30));
    match dice.below(4) {
        0 => json!({ "cell_type": "markdown", "id": id, "metadata": {}, "source": source }),
        kind => code(&id, &source, (kind > 1).then(|| dice.pick(&["1\n", "2\n"]))),
    }
}

/// What nbformat's schema asks of cells. Sources are joined, since either spelling will do.
fn read_valid(text: &str) -> Value {
    let mut read: Value = serde_json::from_str(text).unwrap();
    let mut ids = std::collections::HashSet::new();
    for cell in read["cells"].as_array_mut().unwrap() {
        assert!(ids.insert(cell["id"].as_str().unwrap().to_owned()), "{text}");
        let has = |key| cell.get(key).is_some();
        assert_eq!(
            [has("outputs"), has("execution_count")],
            [cell["cell_type"] == "code"; 2],
            "{text}"
        );
        if let Some(lines) = cell["source"].as_array() {
            cell["source"] = lines.iter().filter_map(Value::as_str).collect::<String>().into();
        }
    }
    read
}

#[test]
fn any_differences_can_be_decided_and_leave_a_valid_notebook() {
    for_seeds(250, |dice| {
        let old: Vec<_> = (0..dice.below(6)).map(|_| any_cell(dice)).collect();
        let mut new = old.clone();
        for _ in 0..=dice.below(4) {
            let (at, other, count) = (dice.below(new.len() + 1), any_cell(dice), new.len());
            match (dice.below(7), new.get_mut(at)) {
                (0, Some(_)) => _ = new.remove(at),
                (1, Some(_)) => new.swap(at, dice.below(count)),
                (2, Some(cell)) => cell["source"] = other["source"].clone(),
                (3, Some(cell)) => cell["metadata"] = json!({ "tags": ["x"] }),
                (4, Some(cell)) => cell["id"] = other["id"].clone(),
                (5, Some(cell)) => {
                    let id = cell["id"].take();
                    *cell = other;
                    cell["id"] = id;
                }
                _ => new.insert(at, other),
            }
        }
        converge("a.ipynb", [&notebook(&old), &notebook(&new)], dice, read_valid);
    });
}

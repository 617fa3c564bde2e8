"""Label Studio's JSON: tasks to import, and the annotations in its export."""

import json
import logging

import pandas as pd

log = logging.getLogger(__name__)


def as_tasks(table: pd.DataFrame) -> str:
    """Return JSON with a task for each row, whose columns a labelling page can show as `$name`."""
    # A browser would round long whole numbers, and they may be ids.
    long = [name for name in table.select_dtypes("integer") if (table[name].abs() > 2**53).any()]
    rows = table.astype(dict.fromkeys(long, str)).to_json(orient="records", date_format="iso")
    return json.dumps([{"data": row} for row in json.loads(rows)], ensure_ascii=False, indent=1)


def flatten_tasks(records: list[dict]) -> list[dict]:
    """Return a row for each annotation in an export, and one for each task that has none.

    A row has the task's data, and a column for each question. If there is only one question, its
    column is also called `label`. Records that are not tasks are returned as they are.
    """
    if not all(isinstance(record.get("data"), dict) for record in records):
        return records
    rows, questions = [], set()
    for task in records:
        for annotation in task.get("annotations") or [{}]:
            who = annotation.get("completed_by")
            who = who.get("email", who.get("id")) if isinstance(who, dict) else who
            row = {"annotator": who, "answer_id": annotation.get("id")} if annotation else {}
            row |= {"was_cancelled": True} if annotation.get("was_cancelled") else {}
            for result in annotation.get("result") or ():
                value = result.get("value", {})
                if chosen := value.get("choices", [value["rating"]] if "rating" in value else None):
                    questions.add(result["from_name"])
                    row[result["from_name"]] = chosen[0] if len(chosen) == 1 else json.dumps(chosen)
            rows.append((task["data"], row))
    if not questions and any(
        row.get("answer_id") and not row.get("was_cancelled") for _, row in rows
    ):
        raise ValueError("its annotations hold no Choices or Rating, so they name no class")
    if len(questions) == 1:
        (question,) = questions
        log.info("Label Studio: the labels are the answers to %r", question)
        for _, row in rows:
            row["label"] = row.get(question)
    # What was uploaded must not pass for what the annotators did.
    taken = {key for _, row in rows for key in row}
    taken |= {"worker", "class", "category", "answer", "choice", "response"} if taken else set()
    return [
        {f"data.{k}" if k in taken else k: v for k, v in data.items()} | row for data, row in rows
    ]

"""These are the queries on memory. Each one names the owner, so that nothing crosses to another."""

from collections.abc import Collection, Sequence

from sqlalchemy import delete, select, update
from sqlalchemy.orm import Session

from storage.database import changed
from storage.tables import Document


def under(db: Session, owner_id: int, agent: str, subjects: Collection[str]) -> Sequence[Document]:
    """Return the documents under these subjects, newest first."""
    theirs = select(Document).where(Document.owner_id == owner_id, Document.agent == agent)
    return db.scalars(theirs.where(Document.subject.in_(subjects)).order_by(Document.id.desc())).all()


def all_of(db: Session, owner_id: int) -> Sequence[Document]:
    return db.scalars(select(Document).where(Document.owner_id == owner_id).order_by(Document.id.desc())).all()


def put(db: Session, document: Document, kept: int) -> None:
    """It supersedes one of the same kind and title. Of its kind, the subject then keeps the newest `kept`."""
    alike = [
        each for each in under(db, document.owner_id, document.agent, [document.subject]) if each.kind == document.kind
    ]
    others = [each for each in alike if each.title != document.title]
    db.execute(
        delete(Document).where(Document.id.in_({each.id for each in alike} - {each.id for each in others[: kept - 1]}))
    )
    db.add(document)


def forget(db: Session, owner_id: int, document_id: int) -> bool:
    return changed(db, delete(Document).where(Document.owner_id == owner_id, Document.id == document_id))


def hand_over_corrections(db: Session, owner_id: int, subject: str, /, **to: object) -> None:
    """They are people's words about a schedule, whichever agent runs it and whoever comes to own it."""
    theirs = update(Document).where(Document.owner_id == owner_id, Document.subject == subject)
    db.execute(theirs.where(Document.kind == "correction").values(to))


def hand_over_all(db: Session, owner_id: int, new_owner_id: int) -> None:
    db.execute(update(Document).where(Document.owner_id == owner_id).values(owner_id=new_owner_id))

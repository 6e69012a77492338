"""What every part of the stored schema shares."""

from typing import Annotated, TypeVar

from pydantic import BaseModel, ConfigDict, FailFast

Key = TypeVar("Key")
Item = TypeVar("Item")
Items = Annotated[tuple[Item, ...], FailFast()]
Table = Annotated[dict[Key, Item], FailFast()]
"""A JSON list and object. Checking stops at the first bad item, since a million errors would fill the memory."""


class Stored(BaseModel):
    """One object of a case's manifest. The fields declared here are the format, whatever the records are called.

    `model_validate` reads either the JSON object or, to save it, a record whose attributes have these names. Keys
    that are not declared are passed over. A field added later needs a default, so that earlier files still open.
    """

    model_config = ConfigDict(arbitrary_types_allowed=True, allow_inf_nan=False, from_attributes=True)

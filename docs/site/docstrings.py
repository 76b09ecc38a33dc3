"""Tells mkdocstrings, which only reads the source, what the public names are like at run time.

That is the "Args:" which `documented` writes, the help of each rule, and each type spelled out in
place of an internal alias.
"""

import inspect
import re
from types import NoneType, UnionType
from typing import Union, get_args, get_origin, get_type_hints

import griffe

import fourops
from fourops import backends, rewards
from fourops.models.rules import RULES

# They serve fourops itself, and are not promised to users.
INTERNAL_MEMBERS = {
    "Budget": "sharing",
    "Check": "played",
    "Hint": "step_trees",
    "InputError": "about_value",
    "Puzzle": "language",
    "Rules": "whole least_step lengths needs_magnitude is_bounded in_effect as_flags",
}


class RunTime(griffe.Extension):
    def on_package(self, *, pkg, **_):
        for module in (fourops, backends, rewards):
            for name in module.__all__:
                shown = pkg.modules_collection[f"{module.__name__}.{name}"]
                shown = shown.final_target if shown.is_alias else shown
                if shown.is_function:
                    describe_function(shown, getattr(module, name))
                elif shown.is_class:
                    describe_class(shown, getattr(module, name))
                else:
                    shown.value = spelled_out(getattr(module, name))


def describe_function(shown, function):
    shown.docstring.value = as_markdown(inspect.getdoc(function))
    for name, parameter in inspect.signature(function).parameters.items():
        if parameter.kind is parameter.VAR_KEYWORD:
            shown.parameters[name].annotation = "Any"
            shown.parameters[name].default = None
        elif parameter.annotation is not parameter.empty:
            shown.parameters[name].annotation = plain(parameter.annotation)
        if parameter.default is not parameter.empty and not callable(parameter.default):
            shown.parameters[name].default = repr(parameter.default)


def describe_class(shown, kind):
    """Its fields and properties become one list, and only its methods keep headings."""
    rules = {rule.name: rule.help for rule in RULES} if kind is fourops.Rules else {}
    types = get_type_hints(kind)
    shown.bases = [base for base in shown.bases if str(base) not in ("AsJson", "Shown")]
    attributes = []
    for name, member in list(shown.members.items()):
        is_public = name[0] != "_" and name not in INTERNAL_MEMBERS.get(shown.name, "").split()
        if is_public and member.is_function and member.docstring:
            describe_function(member, getattr(kind, name))
            continue
        shown.del_member(name)
        is_described = member.docstring or name in types
        if is_public and member.is_attribute and is_described:
            meaning = member.docstring.value if member.docstring else rules.get(name, "")
            annotation = plain(types[name]) if name in types else member.annotation
            attributes.append(
                griffe.DocstringAttribute(
                    name, description=as_markdown(meaning), annotation=annotation
                )
            )
    if attributes and shown.docstring:
        shown.docstring.parsed.append(griffe.DocstringSectionAttributes(attributes))


def as_markdown(text):
    """Outside code and emphasis, a `*` is an operator and a `<` is text."""
    prose, heading, examples = text.partition("Examples:")
    kept_or_escaped = r"(`[^`]*`|\*\*\w+:| \*\w+\*)|[*<]"
    prose = re.sub(kept_or_escaped, lambda found: found[1] or f"&#{ord(found[0])};", prose)
    return prose + heading + examples


def plain(kind):
    return spelled_out(kind).replace(spelled_out(backends.Expression), "Expression")


def spelled_out(kind):
    """A type as one would write it, with no module's name."""
    if get_origin(kind) in (Union, UnionType):
        return " | ".join(map(spelled_out, get_args(kind)))
    text = "None" if kind is NoneType else inspect.formatannotation(kind)
    return re.sub(r"\b(\w+\.)+(?=\w)", "", text)

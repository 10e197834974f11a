"""What a function's machine code depends on, as a digest under which that code can be cached.

Numba compiles a function's bytecode, and takes the globals, closure variables and module attributes that it
reads as constants. So the digest is of those objects as they are in this process, and never of source files,
which may have changed since they were imported. Paths, line numbers, comments and docstrings are left out.
"""

import builtins
import dis
import enum
import functools
import hashlib
import sys
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import llvmlite
import numba
import numpy as np
from llvmlite import ir

# For these libraries, the version is hashed in the place of the code.
_LIBRARIES = frozenset((*sys.stdlib_module_names, "llvmlite", "numba", "numpy"))
_SCALARS = (type(None), type(...), bool, int, float, complex, str, bytes, range, slice)
_LOADS_FIRST_CONSTANT = bytes((dis.opmap["LOAD_CONST"], 0))
_SETTINGS = ("BOUNDSCHECK", "OPT", "LOOP_VECTORIZE", "SLP_VECTORIZE", "DEBUGINFO_DEFAULT")
UNDEFINED = object()


class Read(NamedTuple):
    """A name from outside a function, with the attributes that follow it, as in `shoe.draw`."""

    is_global: bool  # as opposed to a closure variable
    name: str
    attributes: tuple[str, ...]


@functools.cache
def reads_of(code: CodeType) -> tuple[Read, ...]:
    reads: list[Read] = []
    follows_a_read = False
    for step in dis.get_instructions(code):
        is_global = step.opname == "LOAD_GLOBAL"
        if is_global or (step.opname == "LOAD_DEREF" and step.argval in code.co_freevars):
            reads.append(Read(is_global, step.argval, ()))
            follows_a_read = True
        elif follows_a_read and step.opname in ("LOAD_ATTR", "LOAD_METHOD"):
            reads[-1] = reads[-1]._replace(attributes=(*reads[-1].attributes, step.argval))
        elif step.opname != "EXTENDED_ARG":
            follows_a_read = False
    for inner in code.co_consts:
        if isinstance(inner, CodeType):
            reads += [each for each in reads_of(inner) if each.is_global or each.name in code.co_freevars]
    return tuple(dict.fromkeys(reads))


def value_of(function: FunctionType, read: Read) -> Any:
    """Return the object that the name stands for, before any attribute is taken, or UNDEFINED."""
    if read.is_global:
        return function.__globals__.get(read.name, getattr(builtins, read.name, UNDEFINED))
    cell = (function.__closure__ or ())[function.__code__.co_freevars.index(read.name)]
    try:
        return cell.cell_contents
    except ValueError:
        return UNDEFINED


def package_of(value: object) -> str:
    """Return the top-level package of a module, or of the module that defines a function or a class."""
    name = value.__name__ if isinstance(value, ModuleType) else getattr(value, "__module__", None)
    return str(name).partition(".")[0]


def is_library(package: str) -> bool:
    """Whether it is Python's, NumPy's or Numba's own, and not a user's file of the same name."""
    path = getattr(sys.modules.get(package), "__file__", None)
    if package in sys.stdlib_module_names and path:
        return bool(path.startswith((sys.base_prefix, sys.base_exec_prefix)))
    return package in _LIBRARIES


class Fingerprint:
    """Describes the code and constants of an entry point, and of every function that it reaches."""

    def __init__(self, function: FunctionType) -> None:
        self.functions = {function: 0}  # numbered as they are found
        self._is_complete = True
        self._parts: list[Any] = []
        for each in (found := [function]):
            direct = _Direct(each)
            # Kernels are compiled once in a process. After a change, their code may be of either state.
            first = _FIRST_SEEN.setdefault(each, direct)
            is_unchanged = (first.description, first.callees) == (direct.description, direct.callees)
            self._is_complete &= direct.is_complete and is_unchanged
            for callee in direct.callees:
                if callee not in self.functions:
                    self.functions[callee] = len(found)
                    found.append(callee)
            self._parts.append((direct.description, [self.functions[callee] for callee in direct.callees]))

    def digest(self, argument_types: tuple[Any, ...], *options: object) -> str | None:
        """Return the name of the machine code for these Numba types, or None if a dependency is unknown."""
        if not self._is_complete:
            return None
        versions = sys.version, numba.__version__, llvmlite.__version__, np.__version__
        settings = [getattr(numba.config, name, None) for name in _SETTINGS]
        whole = self._parts, list(map(_type_text, argument_types)), options, versions, settings
        return hashlib.sha256(repr(whole).encode()).hexdigest()[:32]


def _type_text(kind: Any) -> str:
    """Describe a type. Numba's own name for a named tuple's type leaves out its fields."""
    if isinstance(kind, numba.types.BaseTuple):
        named = getattr(kind, "instance_class", tuple)
        members = list(map(_type_text, kind))
        return f"{named.__module__}.{named.__qualname__}{getattr(named, '_fields', ())}{members}"
    return str(kind)


class _Direct:
    """One function with the values that it reads. Other functions are only listed, as its `callees`."""

    def __init__(self, function: FunctionType) -> None:
        self.callees: list[FunctionType] = []
        self.is_complete = True
        code = function.__code__
        has_docstring = (
            code.co_consts[:1] == (function.__doc__,) and _LOADS_FIRST_CONSTANT not in code.co_code
        )
        defaults = function.__defaults__, tuple((function.__kwdefaults__ or {}).items())
        self.description = (
            function.__module__,
            self._code(code, (None, *code.co_consts[1:]) if has_docstring else code.co_consts),
            self._value((vars(function).get("compiled_as"), defaults)),
            [self._read(function, read) for read in reads_of(code)],
        )

    def _code(self, code: CodeType, constants: tuple[Any, ...]) -> object:
        names = code.co_qualname, code.co_names, code.co_varnames, code.co_freevars, code.co_cellvars
        arguments = code.co_argcount, code.co_kwonlyargcount, code.co_flags
        return code.co_code, code.co_exceptiontable, names, arguments, self._value(constants)

    def _read(self, function: FunctionType, read: Read) -> object:
        value = value_of(function, read)
        for attribute in read.attributes:
            if isinstance(value, ModuleType):
                value = getattr(value, attribute, UNDEFINED)
        return self._value(value)

    def _value(self, value: Any) -> object:
        """Describe a value as plain data, which differs whenever the compiled constant would."""
        if type(value) in _SCALARS or isinstance(value, np.dtype):
            return repr(value)
        if isinstance(value, tuple):
            return getattr(value, "_fields", None), type(value).__name__, list(map(self._value, value))
        if isinstance(value, frozenset) and all(type(each) in _SCALARS for each in value):
            return sorted(map(repr, value))
        if type(value) is np.ndarray or isinstance(value, np.generic):
            self.is_complete &= not value.dtype.hasobject
            layout = type(value).__name__, repr(value.dtype), value.shape, value.strides
            return layout, hashlib.sha256(value.tobytes()).hexdigest()
        if isinstance(value, CodeType):
            return self._code(value, value.co_consts)
        if isinstance(value, enum.Enum):
            return value.name, self._value(type(value))
        if isinstance(value, ir.Type | numba.types.Type):
            return type(value).__name__, str(value)
        if typed := getattr(value, "__dict__", {}).get("stands_for"):  # an intrinsic
            return self._value(typed)
        if name := _library_name(value):
            return name
        if isinstance(value, FunctionType):
            self.callees.append(value)
            return "function"
        return self._class(value) if isinstance(value, type) else self._unknown()

    def _class(self, value: Any) -> object:
        name = value.__module__, value.__qualname__
        if issubclass(value, enum.Enum):
            members = tuple((key, each.value) for key, each in value.__members__.items())
            return name, issubclass(value, int), self._value(members)
        if issubclass(value, tuple) and hasattr(value, "_fields"):
            return name, value._fields, self._value(value.__new__.__defaults__)
        # Compiled code finds an exception's class by name, which may fail for one of a user's.
        is_known = issubclass(value, Exception | numba.types.Type) and package_of(value) == "cardpit"
        return name if is_known else self._unknown()

    def _unknown(self) -> str:
        self.is_complete = False
        return "unknown"


_FIRST_SEEN: dict[FunctionType, _Direct] = {}


def _library_name(value: Any) -> str | None:
    """Return the name under which a library offers this very function or class, if one does."""
    # A ufunc names no module before NumPy 2.2.
    module = "numpy" if isinstance(value, np.ufunc) else str(getattr(value, "__module__", None))
    name = str(getattr(value, "__name__", None))
    is_offered = (
        is_library(module.partition(".")[0]) and getattr(sys.modules.get(module), name, None) is value
    )
    return f"{module}.{name}" if is_offered else None

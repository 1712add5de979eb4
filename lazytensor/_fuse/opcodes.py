"""What each instruction of Python 3.11 to 3.15 can do to an array, and so which gate it gets.

An instruction that can run Python code, but no compiled code that touches an array, is harmless:
the start of any frame that has no gates is a barrier of its own.
"""

import enum
import sys


class Treatment(enum.Enum):
    HARMLESS = enum.auto()
    BARRIER = enum.auto()
    LOAD_LOCAL = enum.auto()
    CALL = enum.auto()
    SPREAD_CALL = enum.auto()
    OPERATOR = enum.auto()
    COMPARISON = enum.auto()
    UNARY = enum.auto()
    INTRINSIC = enum.auto()
    GET_ITEM = enum.auto()
    SET_ITEM = enum.auto()
    GET_ATTRIBUTE = enum.auto()
    GET_INHERITED = enum.auto()
    SET_ATTRIBUTE = enum.auto()
    STORE = enum.auto()
    STORE_IN_CELL = enum.auto()
    TEST = enum.auto()
    SEARCH = enum.auto()
    READ = enum.auto()
    MERGE = enum.auto()
    ITERATE = enum.auto()
    ADVANCE = enum.auto()
    DRAIN = enum.auto()
    MANAGE = enum.auto()
    LEAVE = enum.auto()


_NAMES = {
    Treatment.HARMLESS: """
        ASYNC_GEN_WRAP BUILD_CONST_KEY_MAP BUILD_LIST BUILD_SLICE BUILD_STRING BUILD_TUPLE CACHE
        CHECK_EXC_MATCH CLEANUP_THROW COPY COPY_FREE_VARS DELETE_FAST END_ASYNC_FOR END_FOR END_SEND
        EXTENDED_ARG IMPORT_FROM IMPORT_NAME IS_OP JUMP_BACKWARD JUMP_BACKWARD_NO_INTERRUPT
        JUMP_FORWARD KW_NAMES LIST_APPEND LIST_TO_TUPLE LOAD_ASSERTION_ERROR LOAD_BUILD_CLASS
        LOAD_CLOSURE LOAD_COMMON_CONSTANT LOAD_CONST LOAD_DEREF LOAD_FAST LOAD_FAST_AND_CLEAR
        LOAD_FAST_CHECK LOAD_FAST_LOAD_FAST LOAD_GLOBAL LOAD_NAME LOAD_SMALL_INT MAKE_CELL
        MAKE_FUNCTION MATCH_MAPPING MATCH_SEQUENCE NOP NOT_TAKEN POP_EXCEPT POP_ITER
        POP_JUMP_BACKWARD_IF_NONE POP_JUMP_BACKWARD_IF_NOT_NONE POP_JUMP_FORWARD_IF_NONE
        POP_JUMP_FORWARD_IF_NOT_NONE POP_JUMP_IF_NONE POP_JUMP_IF_NOT_NONE POP_TOP PRECALL
        PUSH_EXC_INFO PUSH_NULL RAISE_VARARGS RERAISE RESUME RETURN_GENERATOR SET_FUNCTION_ATTRIBUTE
        STORE_FAST STORE_FAST_LOAD_FAST STORE_FAST_STORE_FAST SWAP
    """,
    # Some of these are only in classes, or only in the interpreter's own code.
    Treatment.BARRIER: """
        BEFORE_ASYNC_WITH BUILD_INTERPOLATION BUILD_TEMPLATE CALL_INTRINSIC_2 CHECK_EG_MATCH
        DELETE_ATTR DELETE_DEREF DELETE_GLOBAL DELETE_NAME DELETE_SUBSCR ENTER_EXECUTOR
        EXIT_INIT_CHECK GET_AITER GET_ANEXT GET_AWAITABLE GET_LEN GET_YIELD_FROM_ITER IMPORT_STAR
        INTERPRETER_EXIT LOAD_CLASSDEREF LOAD_FROM_DICT_OR_DEREF LOAD_FROM_DICT_OR_GLOBALS
        LOAD_LOCALS MATCH_CLASS MATCH_KEYS PREP_RERAISE_STAR PRINT_EXPR RESERVED SEND
        SETUP_ANNOTATIONS TRACE_RECORD
    """,
    Treatment.LOAD_LOCAL: "LOAD_FAST_BORROW LOAD_FAST_BORROW_LOAD_FAST_BORROW",
    Treatment.CALL: "CALL CALL_KW",
    Treatment.SPREAD_CALL: "CALL_FUNCTION_EX",
    Treatment.OPERATOR: "BINARY_OP",
    Treatment.COMPARISON: "COMPARE_OP",
    Treatment.UNARY: "UNARY_INVERT UNARY_NEGATIVE UNARY_POSITIVE",
    Treatment.INTRINSIC: "CALL_INTRINSIC_1",
    Treatment.GET_ITEM: "BINARY_SLICE BINARY_SUBSCR",
    Treatment.SET_ITEM: "STORE_SLICE STORE_SUBSCR",
    Treatment.GET_ATTRIBUTE: "LOAD_ATTR LOAD_METHOD",
    Treatment.GET_INHERITED: "LOAD_SUPER_ATTR",
    Treatment.SET_ATTRIBUTE: "STORE_ATTR",
    Treatment.STORE: "STORE_GLOBAL STORE_NAME",
    Treatment.STORE_IN_CELL: "STORE_DEREF",
    Treatment.TEST: """
        JUMP_IF_FALSE_OR_POP JUMP_IF_TRUE_OR_POP POP_JUMP_BACKWARD_IF_FALSE
        POP_JUMP_BACKWARD_IF_TRUE POP_JUMP_FORWARD_IF_FALSE POP_JUMP_FORWARD_IF_TRUE
        POP_JUMP_IF_FALSE POP_JUMP_IF_TRUE TO_BOOL UNARY_NOT
    """,
    Treatment.SEARCH: "CONTAINS_OP",
    Treatment.READ: """
        BUILD_MAP BUILD_SET CONVERT_VALUE FORMAT_SIMPLE FORMAT_VALUE FORMAT_WITH_SPEC MAP_ADD
        SET_ADD SET_UPDATE
    """,
    Treatment.MERGE: "DICT_MERGE DICT_UPDATE",
    Treatment.ITERATE: "GET_ITER",
    Treatment.ADVANCE: "FOR_ITER",
    Treatment.DRAIN: "LIST_EXTEND UNPACK_EX UNPACK_SEQUENCE",
    Treatment.MANAGE: "BEFORE_WITH LOAD_SPECIAL WITH_EXCEPT_START",
    Treatment.LEAVE: "RETURN_CONST RETURN_VALUE YIELD_VALUE",
}
TREATMENTS = {name: treatment for treatment, names in _NAMES.items() for name in names.split()}

# An instruction can keep its name and change its stack, so a later Python has to be studied first.
KNOWN_PYTHONS = frozenset({(3, 11), (3, 12), (3, 13), (3, 14), (3, 15)})


def is_known_python() -> bool:
    return sys.version_info[:2] in KNOWN_PYTHONS

from typing import final

@final
class Plan: ...

from sayso.client.calls import ProjectCalls


class ErasureCalls(ProjectCalls):
    pass

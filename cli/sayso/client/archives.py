from sayso.client.calls import ProjectCalls


class ArchiveCalls(ProjectCalls):
    pass

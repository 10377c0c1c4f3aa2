from sayso.client.calls import ProjectCalls


class DiscoveryCalls(ProjectCalls):
    pass
